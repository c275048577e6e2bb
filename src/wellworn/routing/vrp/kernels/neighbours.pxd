cimport cython

from wellworn.routing.vrp.kernels.problem_data cimport Location, ProblemData


@cython.locals(a=int, b=int, row=int)
cpdef void score_neighbours(
    ProblemData data, int first, double[:, ::1] scores, double wait_weight
) noexcept nogil
cdef double _misfit(
    ProblemData data, int a, int b, double distance, double wait_weight
) noexcept nogil
