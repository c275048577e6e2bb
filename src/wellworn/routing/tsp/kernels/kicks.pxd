cimport cython
from libc.stdint cimport int64_t

from wellworn.core.kernels.rng cimport Rng
from wellworn.routing.tsp.kernels.lin_kernighan cimport LinKernighan
from wellworn.routing.tsp.kernels.route cimport Route

cdef int LONGEST_STRETCH


@cython.final
cdef class Kicks:
    cdef LinKernighan search
    cdef Route route
    cdef Rng rng
    cdef int[::1] cuts

    cpdef void run(self, int64_t work)
    cdef int64_t _double_bridge(self) noexcept nogil
