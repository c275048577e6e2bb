cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.vrp.kernels.evaluator cimport RouteEvaluator
from wellworn.routing.vrp.kernels.accepted_plans cimport AcceptedPlans
from wellworn.routing.vrp.kernels.problem_data cimport (
    Location, ProblemData, Route, VehicleType, Visit
)
from wellworn.routing.vrp.kernels.solution cimport Solution
from wellworn.core.kernels.rng cimport Rng

cdef int NONE


cdef struct Placement:
    int first, after_first, second, after_second


cdef struct Candidate:
    double cost
    int after, unused


@cython.final
cdef class Insertion:
    cdef readonly ProblemData data
    cdef readonly Solution solution
    cdef readonly AcceptedPlans accepted
    cdef RouteEvaluator evaluator
    cdef readonly Rng rng
    cdef Visit[::1] visits
    cdef Route[::1] routes
    cdef const int[:, ::1] neighbours
    cdef const double[::1] alone, reach
    cdef int[::1] sifted
    cdef int64_t insertions, work
    cdef int stop, width, widest_scan, short_route, blink_interval, until_blink
    cdef public double load_price, forbidden_price, habit_price, balance_price
    cdef double least, demand
    cdef bint by_route, may_blink
    cdef Candidate[::1] candidates
    cdef int count, cheapest
    cdef double lowest
    cdef double barred[2]
    cdef Placement best

    cdef bint insert(self, int stop, double bound) noexcept nogil
    cdef bint insert_into(self, int stop, int vehicle) noexcept nogil
    @cython.locals(i=int, type=int, vehicle=int, is_needed=bint)
    cdef double seek(self, int stop, double bound, bint may_blink) noexcept nogil
    cdef void seek_further(self) noexcept nogil
    @cython.locals(node=int, type=int, vehicle=int, trial=Placement)
    cdef void insert_anywhere(self, int stop) noexcept nogil
    @cython.locals(node=int, count=int, chosen=int)
    cdef int _random_visit(self, int after) noexcept nogil
    cdef bint open_route(self, int stop) noexcept nogil
    @cython.locals(i=int, vehicle=int, price=double)
    cdef bint send_out(self, int stop) noexcept nogil
    cdef inline void _begin(self, int stop, double bound, bint may_blink) noexcept nogil
    cdef bint apply(self) noexcept nogil
    @cython.locals(rank=int, node=int, surcharge=double, count=int, i=int, has_room=bint)
    cdef inline void _beside_neighbours(self) noexcept nogil
    @cython.locals(i=int, type=int, first=int, count=int, until=int64_t)
    cdef void _in_all_routes(self) noexcept nogil
    @cython.locals(node=int, surcharge=double)
    cdef void _in_route(self, int vehicle) noexcept nogil
    cdef inline void _list_places(self, int node, int most, double surcharge) noexcept nogil
    @cython.locals(places=int, count=int, cheapest=int, lowest=double, cost=double, into=double,
                   out=double, inward=cython.p_const_double, outward=cython.p_const_double)
    cdef inline void _list_along(
        self, int node, int most, double surcharge, bint is_timed, bint is_plain, bint has_factors
    ) noexcept nogil
    @cython.locals(i=int, cheapest=int, lowest=double)
    cdef inline void _test_candidates(self) noexcept nogil
    cdef inline bint fits(
        self, Visit *before, int stop, Visit *following, double into, double out
    ) noexcept nogil
    @cython.locals(service=double, start=double, latest=double)
    cdef inline bint _fits(
        self, const VehicleType *kind, Visit *before, int stop, Visit *following, double into,
        double out, bint has_factors, bint has_rush_hours
    ) noexcept nogil
    @cython.locals(surcharge=double, is_full=bint)
    cdef inline double surcharge(self, int stop, int vehicle) noexcept nogil
    @cython.locals(other=double, service=double)
    cdef double least_work(self, int stop, Route *route) noexcept nogil
    cdef double unevenness(self, Route *route, double added) noexcept nogil
    cdef double _longer_day(self, Route *route, double duration) noexcept nogil
    cdef inline double overload(self, Route *route, double added) noexcept nogil
    cdef inline double _distance(self, int a, int b) noexcept nogil
    cdef inline double _distance_to(self, int a, int stop) noexcept nogil
    cdef double _leg_surcharge(self, int a, int between, int b) noexcept nogil
    @cython.locals(extra=double, trial=Placement)
    cdef void _test(self, int after, double cost) noexcept nogil
    @cython.locals(extra=double, service=double, replaced=double, duration=double)
    cdef inline double _time_bound(self, Visit *before, double into, double out) noexcept nogil
    cdef inline double _load_bound(self, Visit *before) noexcept nogil
    @cython.locals(trial=Placement, time=double, here=int, there=int, side=int, added=double)
    cdef void _with_reload(self, int after, double surcharge) noexcept nogil
    @cython.locals(trial=Placement, node=int, here=int, time=double, peak=double, leg=double,
                   held=double)
    cdef void _weigh_shipment(self, int after, double surcharge) noexcept nogil
    @cython.locals(service=double)
    cdef inline double _departure(
        self, const VehicleType *kind, double time, int a, int b, double distance
    ) noexcept nogil
    cdef inline bint _arrives(
        self, const VehicleType *kind, double time, int a, Visit *visit, double distance
    ) noexcept nogil
    cdef inline const VehicleType *_kind(self, Visit *visit) noexcept nogil
    @cython.locals(plain=double)
    cdef inline double _travel(
        self, const VehicleType *kind, int a, int b, double distance, bint has_factors
    ) noexcept nogil
    cdef inline double _driving(
        self, const VehicleType *kind, double time, double travel, bint has_rush_hours
    ) noexcept nogil
    cdef inline double _duration(
        self, const VehicleType *kind, double time, int a, int b, double distance
    ) noexcept nogil
    @cython.locals(first=Visit, second=Visit, is_doubtful=bint)
    cdef void _consider(self, Placement trial, double detour, double cost) noexcept nogil
    @cython.locals(cost=double)
    cdef inline double _evaluated(self, int start, Route *route, bint is_doubtful) noexcept nogil
    cdef inline void _splice(self, int node, int after, const VehicleType *kind) noexcept nogil
