cimport cython

from wellworn.papers.kernels.sections cimport Sections


@cython.final
cdef class Freezing:
    cdef Sections sections
    cdef int first

    cpdef bint advance(self, int steps)
