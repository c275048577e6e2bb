cimport cython
from libc.stdint cimport int64_t, uint8_t

from wellworn.routing.vrp.kernels.problem_data cimport Location, ProblemData
from wellworn.routing.vrp.kernels.solution cimport Solution


@cython.final
cdef class AcceptedPlans:
    cdef readonly Solution solution
    cdef readonly ProblemData data
    cdef int[::1] missing, place_of_missing, missing_by_level
    cdef int[::1] vehicles, place_of_vehicle, first_of_type, in_use
    cdef int[::1] best_next, best_location, best_by_level, stale
    cdef int[::1] own_stops
    cdef uint8_t[::1] is_stale, is_own, may_use
    cdef readonly int missing_count, best_missing, best_stranded, best_idle, routes
    cdef int stale_count, own_count, idle_elsewhere
    cdef readonly double prizes, best_habit_penalty
    cdef double cost_limit, free_penalty
    cdef readonly double best_cost

    cdef void start_afresh(self, double cost_limit) noexcept nogil
    cdef void own(self, int stop, bint is_own) noexcept nogil
    @cython.locals(type=int, border=int, place=int, i=int)
    cdef void line_up(self) noexcept nogil
    cdef double cost(self) noexcept nogil
    @cython.locals(i=int, is_absent=bint, has_changed=bint, goes_out=bint)
    cdef void commit(self) noexcept nogil
    cdef void _note_stop(self, int stop, int sign) noexcept nogil
    cdef void _note_vehicle(self, int vehicle, bint goes_out) noexcept nogil
    @cython.locals(place=int)
    cdef int idle(self, int type) noexcept nogil
    cdef int after(self, int node, bint in_best) noexcept nogil
    cdef void _move(self, int vehicle, int target) noexcept nogil
    cdef void _forget_best(self, double cost_limit) noexcept nogil
    @cython.locals(penalty=double)
    cdef inline void _keep_if_best(self) noexcept nogil
    @cython.locals(level=int)
    cdef bint _is_best(self, double cost, double habit_penalty) noexcept nogil
    @cython.locals(i=int)
    cdef void _keep_best(self) noexcept nogil
    @cython.locals(i=int)
    cdef void _copy_routes(self) noexcept nogil
    @cython.locals(vehicle=int, node=int, count=int, listed=int[::1], ends=int[::1])
    cdef _listed(self, const int[:] next, const int[:] location)
