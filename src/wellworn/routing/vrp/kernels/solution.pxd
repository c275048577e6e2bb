cimport cython
from libc.stdint cimport int64_t, uint8_t

from wellworn.routing.vrp.kernels.evaluator cimport RouteEvaluator
from wellworn.routing.vrp.kernels.problem_data cimport (
    Location, ProblemData, Route, VehicleType, Visit
)

cdef int ABSENT


cdef struct Totals:
    double cost, excess, habit_penalty, imbalance
    int routes, overloaded, forbidden, stranded, broken, idle


@cython.final
cdef class Solution:
    cdef readonly ProblemData data
    cdef RouteEvaluator evaluator
    cdef Visit[::1] visits, saved_visits
    cdef Route[::1] routes, saved_routes
    cdef int[::1] touched_visits, touched_routes
    cdef int visit_count, route_count, stops, first_reload, spare
    cdef int64_t step, work
    cdef bint is_rich, is_local, needs_evaluator
    cdef Totals totals, saved_totals

    cdef void _park(self, int vehicle) noexcept nogil
    cdef int start(self, int vehicle) noexcept nogil
    cdef int spare_reload(self, int vehicle) noexcept nogil
    cdef void insert(self, int node, int after) noexcept nogil
    cdef void remove(self, int node) noexcept nogil
    @cython.locals(node=int)
    cdef void empty(self, int vehicle) noexcept nogil
    cdef void extend(self, int last, int node) noexcept nogil
    cdef void swap_tails(self, int a, int b) noexcept nogil
    @cython.locals(stays=bint)
    cdef void _attach(self, int after, int tail, int vehicle) noexcept nogil
    @cython.locals(node=int, before=int, following=int, end=int)
    cdef void reverse(self, int after, int last) noexcept nogil
    @cython.locals(node=int, visit=Visit)
    cdef void drop_empty_trips(self, int vehicle) noexcept nogil
    cdef void close_gap(self, int vehicle, int first, int last) noexcept nogil
    cdef void update(self, int first, int last) noexcept nogil
    cdef void _count_imbalance(self, Route *route, int vehicle) noexcept nogil
    @cython.locals(departure=double, time=double)
    cdef double _duration_at_pace(self, Route *route, int start) noexcept nogil
    @cython.locals(span=double, duration=double, excess=double)
    cdef inline void _price_duration(self, Route *route, int start) noexcept nogil
    cdef inline void _price(self, Route *route, int start) noexcept nogil
    @cython.locals(spare=double, time=double, wait=double, latest=double, here=int, node=int,
                   missed=int, pause=int, is_first=bint)
    cdef double time_penalty(self, int start) noexcept nogil
    cdef void update_route(self, int vehicle) noexcept nogil
    @cython.locals(node=int)
    cdef void recount(self, int vehicle) noexcept nogil
    cdef void begin(self) noexcept nogil
    @cython.locals(i=int)
    cdef void undo(self) noexcept nogil
    cdef inline Visit *_visit(self, int node) noexcept nogil
    cdef inline Route *_route(self, int vehicle) noexcept nogil
    cdef inline void _join(self, int a, int b, Route *route) noexcept nogil
    cdef inline void _cut(self, int a, Route *route) noexcept nogil
    cdef inline void _count_stop(self, int node, int vehicle, int sign) noexcept nogil
    cdef inline void _resize(self, Route *route, int vehicle, int size) noexcept nogil
    cdef inline void _count_route(self, Route *route, int sign) noexcept nogil
    cdef inline double _service(
        self, const VehicleType *kind, int location, bint has_factors
    ) noexcept nogil
    cdef inline double _driving(
        self, int pace, double time, Visit *visit, bint has_factors
    ) noexcept nogil
    cdef inline void _push(self, int first, int last, bint has_factors) noexcept nogil
    @cython.locals(node=int, is_past=bint, is_late=bint, time=double, start=double)
    cdef inline bint _push_forward(self, int first, int last, bint has_factors) noexcept nogil
    @cython.locals(node=int, is_past=bint, latest=double)
    cdef inline void _push_backward(self, int first, int last, bint has_factors) noexcept nogil
    @cython.locals(node=int, trip=int, end=int, elapsed=double, load=double, aboard=double,
                   peak=double)
    cdef inline void _profile(self, int vehicle, bint has_factors) noexcept nogil
