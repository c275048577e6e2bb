cimport cython

cdef int LEAF_SIZE


@cython.final
cdef class KdTree:
    cdef int size
    cdef double[:, ::1] points, boxes
    cdef int[::1] rows, axes

    @cython.locals(low=double, high=double)
    cdef void _split(self, int cell, int first, int stop) noexcept nogil
    cdef void _select(self, int first, int last, int middle, int axis) noexcept nogil
