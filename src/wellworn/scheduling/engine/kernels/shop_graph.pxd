cimport cython

from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData, Step
from wellworn.scheduling.engine.kernels.shop_data cimport Node


cdef struct Vertex:
    double length, end, tail, ready, onward, release, lag
    int previous, following, before, after, line, place, turn, setup


@cython.final
cdef class ShopGraph:
    cdef readonly FactoryData data
    cdef readonly Vertex[::1] vertices
    cdef double[:, ::1] lengths
    cdef int[:, ::1] sequences
    cdef int[::1] order, spare, is_marked, sizes
    cdef readonly int count
    cdef int none
    cdef bint has_changeovers
    cdef readonly double makespan

    @cython.locals(index=int)
    cdef void _set_vertices(self) noexcept
    @cython.locals(line=int, turn=int, operation=int)
    cpdef void load(self, int[::1] order, int[::1] lines) noexcept
    cdef double changeover(self, int before, int after) noexcept nogil
    @cython.locals(first=int, last=int)
    cdef void move(self, int operation, int line, int place) noexcept nogil
    @cython.locals(place=int)
    cdef void _remove(self, int operation) noexcept nogil
    @cython.locals(later=int)
    cdef void _insert(self, int operation, int line, int place) noexcept nogil
    @cython.locals(carried=int, filled=int, step=int, operation=int, is_carried=bint)
    cdef void _reorder(self, int origin, int goal, int way) noexcept nogil
    @cython.locals(turn=int, line=int, operation=int, free=double, behind=double, end=double)
    cdef void _time(self, int first, int last) noexcept nogil
