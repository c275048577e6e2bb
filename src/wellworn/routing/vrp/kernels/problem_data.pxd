cimport cython
from libc.stdint cimport int64_t, uint8_t

from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.vrp.kernels.paces cimport Paces


cdef struct Location:
    double opens, closes, service, due, late, release, demand, pickup, shipped, prize
    int windows, level, kind, partner, is_destination


cdef struct VehicleType:
    double capacity, fixed_cost, distance_cost, time_cost
    double earliest, latest_end, shift, max_distance, overtime_weight
    double overtime_cost, regular_end, regular_shift, slowdown, service_factor
    int start, end, reload, max_stops, first_break, breaks, pace, unused


cdef struct Duty:
    double fair, weight
    int is_required, is_barred


cdef struct Break:
    double earliest, latest, length, ready, deadline


cdef struct Visit:
    int next, previous, vehicle, location
    double leg, travel, departure, latest
    int64_t step
    double elapsed, load, peak_before, peak_after
    int trip, is_locked


cdef struct Route:
    double room, pressure, distance_cost
    int64_t scanned
    int type, size, misfits, start
    double distance, load, excess, evaluated_excess, cost, time_cost, busy, duration, misjudged
    double habit_penalty, time_penalty, counted_penalty, work, imbalance
    int is_late, is_broken, is_forbidden, is_stranded
    int64_t step


@cython.final
cdef class ProblemData:
    cdef readonly int stops
    cdef public bint is_timed, has_time_rules, has_load_rules, has_reloads, has_shipments
    cdef public bint needs_labels, has_releases, has_prizes, has_shortcuts, is_restricted
    cdef public bint has_soft_windows, has_factors, has_exact_departures
    cdef public bint has_balance
    cdef bint has_duties, balances_hours, balances_amounts
    cdef public double instant, least_pressure, pressure_per_cost, imbalance_per_cost
    cdef readonly bint is_symmetric, has_rush_hours
    cdef bint is_dense, has_durations, has_habit, has_leg_penalties, has_usual_times
    cdef double time_per_distance, unit, forbidden, longest_wait, missed_time_penalty
    cdef Location[::1] locations
    cdef const VehicleType[::1] types
    cdef const Break[::1] breaks
    cdef const Duty[::1] duties
    cdef const int[::1] type_of, required
    cdef const double[::1] amounts
    cdef const double[:, :, ::1] windows, loads
    cdef const double[:, ::1] capacities, distances, inward, durations, usual_times
    cdef const uint8_t[:, ::1] allowed
    cdef const float[:, ::1] leg_penalties, vehicle_penalties
    cdef const int[:, ::1] usual_vehicles
    cdef Costs points
    cdef Paces paces

    cdef double distance(self, int a, int b) noexcept nogil
    cdef double duration(self, int a, int b, double distance) noexcept nogil
    cdef double travel(self, const VehicleType *kind, int a, int b, double distance) noexcept nogil
    cdef double leg_time(
        self, const VehicleType *kind, double departure, int a, int b
    ) noexcept nogil
    cdef double imbalance(self, int vehicle, double work) noexcept nogil
    cdef double leg_penalty(self, int a, int b) noexcept nogil
    cdef double vehicle_penalty(self, int stop, int vehicle) noexcept nogil
    @cython.locals(a=int, b=int)
    cpdef void fill(self, double[:, ::1] distances) noexcept nogil
