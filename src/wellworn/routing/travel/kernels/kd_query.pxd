cimport cython

from wellworn.routing.travel.kernels.kdtree cimport KdTree
from wellworn.routing.travel.kernels.neighbour_lists cimport NeighbourLists

cdef int ANYWHERE


@cython.final
cdef class KdQuery:
    cdef KdTree tree
    cdef NeighbourLists found
    cdef int node, row, quadrant
    cdef double x, y, z, reach

    cpdef void nearest(self, int first, int stop)
    @cython.locals(seen=bint)
    cpdef void fill_quadrants(self, NeighbourLists nearest, int first, int stop)
    cdef inline void _stand(self, int node, int row, int quadrant) noexcept nogil
    @cython.locals(is_home=bint)
    cdef void _search(self, int cell, int first, int stop) noexcept nogil
    cdef inline void _scan(self, int first, int stop) noexcept nogil
    cdef inline double _distance_to(self, int cell) noexcept nogil
    cdef inline bint _sees(self, int other) noexcept nogil
    cdef inline bint _faces(self, double east, double west, double north, double south) noexcept nogil
