cimport cython
from libc.stdint cimport int64_t


@cython.final
cdef class OneTree:
    cdef int size, special, edges, groups, extra
    cdef readonly int64_t bound
    cdef const int[::1] origins, targets
    cdef int64_t[::1] plain, weights, group_weights
    cdef int64_t[:, ::1] penalties
    cdef int[::1] live, live_origins, live_targets, lightest, parents, leaders
    cdef int[:, ::1] degrees

    @cython.locals(displaced=int64_t, alpha=int64_t[::1])
    cpdef alpha(self)
    cdef void span(self) noexcept nogil
    cdef void _merge_groups(self, int first, int stop) noexcept nogil
    cdef inline int _leader(self, int group) noexcept nogil
    cdef void _attach_special(self) noexcept nogil
    cdef inline void _use(self, int edge) noexcept nogil
    cdef inline int64_t _weight(self, int edge) noexcept nogil
