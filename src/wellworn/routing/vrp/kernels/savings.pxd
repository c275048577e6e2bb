cimport cython


@cython.locals(i=int, a=int, b=int, first=int, last=int, far_end=int[::1], load=double[::1])
cpdef void join_routes(
    const int[::1] origins,
    const int[::1] targets,
    const double[::1] demand,
    double capacity,
    int[:, ::1] links,
)
@cython.locals(count=int, stop=int, node=int, before=int, routes=int, is_listed=int[::1])
cpdef int list_routes(const int[:, ::1] links, int[::1] stops, int[::1] ends)
