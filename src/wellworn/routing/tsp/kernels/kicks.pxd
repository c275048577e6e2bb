cimport cython
from libc.stdint cimport int64_t

from wellworn.core.kernels.rng cimport Rng
from wellworn.routing.tsp.kernels.lin_kernighan cimport LinKernighan
from wellworn.routing.tsp.kernels.array_tour cimport ArrayTour

cdef int LONGEST_SEGMENT


@cython.final
cdef class DoubleBridgeKicks:
    cdef LinKernighan search
    cdef ArrayTour tour
    cdef Rng rng
    cdef int[::1] cuts

    cpdef void run(self, int64_t work)
    cdef int64_t _double_bridge(self) noexcept nogil
