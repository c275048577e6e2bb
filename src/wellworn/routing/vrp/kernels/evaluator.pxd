cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.vrp.kernels.departures cimport Departures
from wellworn.routing.vrp.kernels.problem_data cimport (
    Break, Location, ProblemData, VehicleType, Visit
)

cdef int MOST_LABELS, NONE


cdef struct Label:
    double time, busy, latest_start, cost
    int breaks, soft_limit


cdef struct SoftLimit:
    double departure, price
    int before


@cython.final
cdef class RouteEvaluator:
    cdef ProblemData data
    cdef Departures departures
    cdef Visit[::1] visits
    cdef Label[::1] labels
    cdef SoftLimit[::1] soft_limits
    cdef int64_t[::1] seen
    cdef int64_t evaluations, work
    cdef int first, count, first_limit, limit_count
    cdef bint minds_duration
    cdef double excess, time_cost, duration, service_factor

    cdef bint evaluate(self, int start, int type) noexcept nogil
    cdef bint time_at_pace(self, int start, int type) noexcept nogil
    @cython.locals(node=int)
    cdef bint _shipments_are_paired(self, int start) noexcept nogil
    @cython.locals(node=int, excess=double, aboard=double, change=double, rise=double,
                   demand=double)
    cdef double _excess_load(self, int start, int type, int unit) noexcept nogil
    @cython.locals(node=int, release=double)
    cdef double _release(self, int depot) noexcept nogil
    @cython.locals(node=int, opens=double, old=int, count=int, taken=int, i=int, label=Label)
    cdef inline bint _schedule(self, int start, int type, bint is_soft) noexcept nogil
    @cython.locals(taken=int)
    cdef inline void _drive(
        self, Label label, double travel, Visit *visit, double opens, const VehicleType *kind,
        bint is_soft
    ) noexcept nogil
    @cython.locals(label=Label, window=int, service=double, departure=double)
    cdef inline void _serve(
        self, Label arrived, int here, double opens, bint is_end, bint is_soft
    ) noexcept nogil
    @cython.locals(i=int, kept=int)
    cdef inline void _keep(self, Label label, bint is_soft) noexcept nogil
    @cython.locals(used=int, i=int)
    cdef int _add_limit(self, int last, double departure, double price) noexcept nogil
    cdef inline bint _dominates(self, Label a, Label b, bint is_soft) noexcept nogil
    @cython.locals(extra=double, later=double)
    cdef double _dearer_by(self, int ours, int theirs, double latest) noexcept nogil
    @cython.locals(i=int, is_better=bint, latest_start=double, departure=double,
                   duration=double, longest=double, cost=double, regular=double, late=double)
    cdef bint _finish(self, const VehicleType *kind) noexcept nogil
    @cython.locals(first=double)
    cdef double _next_limit(self, int last, double time) noexcept nogil
    @cython.locals(later=double, added=double)
    cdef double _cheapest_departure(
        self, int last, double earliest, double latest, double pay
    ) noexcept nogil
    @cython.locals(cost=double)
    cdef double _delay_cost(self, int last, double departure) noexcept nogil
