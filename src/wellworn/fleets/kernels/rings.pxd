cimport cython
from libc.stdint cimport int64_t

cdef int OUT


@cython.final
cdef class Rings:
    cdef const int64_t[:, ::1] costs, demand
    cdef const int64_t[::1] fixed_costs
    cdef readonly int first_depot, vehicles
    cdef int units
    cdef readonly int[::1] next
    cdef int[::1] previous, location, vehicle, length
    cdef int64_t[::1] leg, excess
    cdef int64_t[:, ::1] room
    cdef int64_t cost

    cpdef void insert(self, int stop, int after) noexcept nogil
    cdef void remove(self, int stop) noexcept nogil
    cdef void _join(self, int a, int b) noexcept nogil
    cdef void _load(self, int stop, int vehicle, int sign) noexcept nogil
