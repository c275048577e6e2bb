from libc.stdint cimport int64_t

from wellworn.tours.kernels.costs cimport Costs


cpdef void fill_legs(Costs costs, const int[::1] origins, int64_t[:, ::1] table) noexcept nogil
