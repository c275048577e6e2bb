cimport cython


@cython.final
cdef class ArrayTour:
    cdef int size, heading, origin, step
    cdef int[::1] order, place
    cdef int[:, ::1] journal
    cdef int entries, marked_heading

    cpdef void load(self, const int[::1] tour) noexcept nogil
    cpdef void save(self, int[::1] tour) noexcept nogil
    cdef int next(self, int node) noexcept nogil
    cdef int previous(self, int node) noexcept nogil
    cdef void view(self, int head, int direction) noexcept nogil
    cdef int at(self, int position) noexcept nogil
    cdef void reverse(self, int start, int stop) noexcept nogil
    cdef void mark(self) noexcept nogil
    cdef void undo(self) noexcept nogil
    cdef inline int _wrap(self, int index) noexcept nogil
    cdef void _flip(self, int first, int count) noexcept nogil
