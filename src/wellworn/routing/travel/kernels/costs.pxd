cimport cython
from libc.stdint cimport int64_t

cdef int MATRIX, STRAIGHT, SPHERE, MANHATTAN, MAXIMUM


@cython.final
cdef class Costs:
    cdef readonly int size, joint
    cdef readonly bint directed
    cdef int shape
    cdef double grain, rounding, curvature, usual_square
    cdef int64_t unit, bonus
    cdef const int[::1] habit
    cdef const int64_t[:, ::1] matrix
    cdef const double[:, ::1] points
    cdef const int64_t[::1] joining
    cdef int64_t[::1] leaving, entering

    cdef int64_t between(self, int a, int b) noexcept nogil
    cdef int64_t plain(self, int a, int b) noexcept nogil
    cdef inline int64_t _measure(self, int a, int b) noexcept nogil
    cdef double _unusual(self, double x, double y, double z) noexcept nogil
    cpdef int64_t length(self, const int[::1] loop) noexcept nogil
    cdef void _fill(
        self, const int[::1] origins, const int[::1] targets, int64_t[::1] costs
    ) noexcept nogil
    cdef Costs _copy(self)
