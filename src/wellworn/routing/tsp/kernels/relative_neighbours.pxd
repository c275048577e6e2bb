cimport cython
from libc.stdint cimport int64_t


@cython.locals(lowest=int64_t)
cpdef void relative_neighbours(
    const int64_t[:, ::1] matrix, int[:, ::1] found, int64_t[::1] open_costs, int first, int stop
) noexcept nogil
