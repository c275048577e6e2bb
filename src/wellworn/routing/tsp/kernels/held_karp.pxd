cimport cython


@cython.locals(best=double)
cpdef list cheapest_path(
    const double[:, ::1] costs, const double[::1] departures, const double[::1] arrivals,
    double[:, ::1] table,
)
