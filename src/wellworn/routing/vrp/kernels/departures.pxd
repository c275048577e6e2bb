cimport cython
from libc.stdint cimport int64_t, uint64_t

from wellworn.routing.vrp.kernels.paced_drive cimport Call, PacedDrive, PacedLabel
from wellworn.routing.vrp.kernels.paces cimport Paces
from wellworn.routing.vrp.kernels.problem_data cimport Location, ProblemData, VehicleType, Visit

cdef uint64_t MIXER
cdef int MOST_PIECES, MOST_TRIES
cdef double NEAR


cdef struct Timing:
    uint64_t key
    double excess, cost, duration


@cython.final
cdef class Departures:
    cdef ProblemData data
    cdef Paces paces
    cdef PacedDrive drive
    cdef Visit[::1] visits
    cdef Timing[::1] timings
    cdef Timing best
    cdef double least_busy
    cdef bint is_guess

    cdef int64_t time_route(self, int start, int type) noexcept nogil
    @cython.locals(key=uint64_t, size=int, depot=int, travel=double)
    cdef inline uint64_t _list_calls(self, int node, int type) noexcept nogil
    @cython.locals(duration=double, cost=double, excess=double)
    cdef inline bint _weigh(
        self, double departure, double end, double lateness, double needed
    ) noexcept nogil
    @cython.locals(overtime=double)
    cdef inline double _pay(self, double departure, double end) noexcept nogil
    @cython.locals(_=int, departure=double)
    cdef void _sweep(self) noexcept nogil
    @cython.locals(i=int, end=double, lateness=double, shift=double, time=double, cost=double,
                   longest=double, spare=double)
    cdef double _past_piece(self, double departure) noexcept nogil
    @cython.locals(taken=int)
    cdef double _next_ready(self, double time) noexcept nogil
    @cython.locals(index=int, window=int, last=double)
    cdef double _horizon(self) noexcept nogil
    @cython.locals(_=int, label=PacedLabel, tried=double, is_long=bint)
    cdef void _try_departures(self) noexcept nogil
    @cython.locals(i=int, chosen=int, least_excess=double, least_cost=double, last=double,
                   free=double, excess=double, cost=double, earlier=Timing)
    cdef PacedLabel _weigh_labels(self) noexcept nogil
    @cython.locals(duration=double)
    cdef inline bint _may_gain(self, PacedLabel *label) noexcept nogil
    @cython.locals(shift=double, last=double, departure=double, spare=double, pay=double)
    cdef double _suggested(self, PacedLabel *label) noexcept nogil
