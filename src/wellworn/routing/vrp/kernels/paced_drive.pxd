cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.vrp.kernels.paces cimport Paces
from wellworn.routing.vrp.kernels.problem_data cimport Break, Location, ProblemData, VehicleType

cdef int MOST_LABELS


cdef struct Call:
    double travel, service, release
    int location, unused


cdef struct PacedLabel:
    double departure, time, cost, busy, latest, punctual, slope, cost_slope
    int breaks, unused


@cython.final
cdef class PacedDrive:
    cdef ProblemData data
    cdef Paces paces
    cdef const VehicleType *kind
    cdef Call[::1] calls
    cdef PacedLabel[:, ::1] generations
    cdef PacedLabel *labels
    cdef PacedLabel *older
    cdef int size, count
    cdef int64_t work
    cdef double reach

    cdef void run(self, double departure) noexcept nogil
    cdef void run_with_slopes(self, double departure, double most) noexcept nogil
    cdef double ready(self, int breaks) noexcept nogil
    cdef inline void bend(self, double gap, double slope) noexcept nogil
    @cython.locals(label=PacedLabel, taken=int, index=int, count=int, i=int)
    cdef inline void _run(self, double departure, bint has_slopes) noexcept nogil
    @cython.locals(left=double, left_slope=double, driven=double, rest=double, served=double,
                   rested=PacedLabel)
    cdef inline void _drive(self, PacedLabel label, Call *call, bint has_slopes) noexcept nogil
    cdef inline double _arrive(
        self, PacedLabel label, Call *call, double rest, double left_slope, bint has_slopes
    ) noexcept nogil
    @cython.locals(label=PacedLabel, window=int, due=double, opens=double, closes=double,
                   end=double)
    cdef inline double _serve(self, PacedLabel arrived, Call *call, bint has_slopes) noexcept nogil
    cdef inline bint _meets(self, PacedLabel *label, double limit, bint has_slopes) noexcept nogil
    @cython.locals(i=int, kept=int)
    cdef inline void _keep(self, PacedLabel *label, bint has_slopes) noexcept nogil
    @cython.locals(lead=double, saving=double)
    cdef inline bint _dominates(self, PacedLabel *a, PacedLabel *b, bint has_slopes) noexcept nogil
