cimport cython


@cython.locals(best=double, table=double[:, ::1])
cpdef list cheapest_path(const double[:, ::1] costs)
