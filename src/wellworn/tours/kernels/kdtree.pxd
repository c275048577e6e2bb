cimport cython

from wellworn.tours.kernels.shortlist cimport Shortlist

cdef int LEAF_SIZE, ANYWHERE


@cython.final
cdef class KdTree:
    cdef int size, node, quadrant
    cdef double x, y, z, reach
    cdef double[:, ::1] points, boxes
    cdef int[::1] rows
    cdef Shortlist found

    cpdef void nearest(self, Shortlist found, int quadrant, int first, int stop)
    @cython.locals(low=double, high=double)
    cdef void _split(self, int cell, int first, int stop) noexcept nogil
    cdef void _select(self, int first, int last, int middle, int axis) noexcept nogil
    cdef void _search(self, int cell, int first, int stop) noexcept nogil
    cdef inline double _distance_to(self, int cell) noexcept nogil
    cdef inline bint _faces(self, double east, double west, double north, double south) noexcept nogil
