cimport cython

from wellworn.routing.vrp.kernels.problem_data cimport Location, ProblemData


@cython.locals(a=int, b=int, i=int, width=int, stops=int, score=double, found=int, step=int)
cpdef void find_neighbours(
    ProblemData data, int[:, ::1] neighbours, double[::1] scores, double wait_weight
) noexcept nogil
cdef double _misfit(
    ProblemData data, int a, int b, double distance, double wait_weight
) noexcept nogil
