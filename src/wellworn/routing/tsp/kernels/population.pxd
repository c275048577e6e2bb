cimport cython
from libc.stdint cimport int64_t


@cython.final
cdef class Population:
    cdef readonly int size, count
    cdef int[:, ::1] orders, places, links
    cdef int64_t[::1] lengths

    cpdef void put(self, int member, const int[::1] tour, int64_t length) noexcept nogil
    @cython.locals(node=int, before=int, place=int)
    cdef void follow_links(self, int member, int first, int count) noexcept nogil
