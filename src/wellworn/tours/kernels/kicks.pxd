cimport cython
from libc.stdint cimport int64_t

from wellworn.tours.kernels.chance cimport Chance
from wellworn.tours.kernels.lin_kernighan cimport LinKernighan
from wellworn.tours.kernels.route cimport Route


@cython.final
cdef class Kicks:
    cdef LinKernighan search
    cdef Route route
    cdef Chance chance
    cdef public int stride, mode
    cdef int[::1] cuts

    cpdef void run(self, int64_t work)
    @cython.locals(node=int)
    cdef bint _choose_cuts(self) noexcept nogil
    cdef int64_t _double_bridge(self) noexcept nogil
