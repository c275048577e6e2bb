cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.vrp.kernels.ejection cimport Ejection
from wellworn.routing.vrp.kernels.injection cimport RouteInjection
from wellworn.routing.vrp.kernels.insertion cimport Insertion
from wellworn.routing.vrp.kernels.accepted_plans cimport AcceptedPlans
from wellworn.routing.vrp.kernels.problem_data cimport Location, ProblemData, Visit
from wellworn.routing.vrp.kernels.ruin cimport StringRemoval
from wellworn.routing.vrp.kernels.solution cimport Solution
from wellworn.core.kernels.rng cimport Rng

cdef int STEP_WORK, STOP_WORK
cdef double IDLE_WEIGHT


@cython.final
cdef class RuinAndRecreate:
    cdef ProblemData data
    cdef Solution solution
    cdef AcceptedPlans accepted
    cdef StringRemoval removal
    cdef readonly RouteInjection injection
    cdef Insertion insertion
    cdef Ejection ejection
    cdef Rng rng
    cdef int most_ejections
    cdef public double[:, ::1] orders
    cdef public double[::1] weights
    cdef double[::1] keys
    cdef public double weight_rise, route_bonus
    cdef double dear, far_rate, blind_rate, prize_leeway, opening_rate
    cdef bint is_patient
    cdef readonly int64_t steps
    cdef int64_t own_work

    cpdef int64_t work(self) noexcept nogil
    cpdef double objective(self) noexcept nogil
    @cython.locals(steps=int64_t, overloaded=int64_t, i=int)
    cpdef double run(self, int64_t work, double temperature) noexcept
    @cython.locals(limit=double, missing=double, i=int, stop=int, ejections=int, is_blind=bint,
                   is_far=bint, is_patient=bint, leeway=double, bound=double)
    cdef bint _step(self, double temperature) noexcept nogil
    cdef inline bint _has_idle(self) noexcept nogil
    @cython.locals(has_fault=bint)
    cdef int _sent_out(self) noexcept nogil
    @cython.locals(visit=Visit)
    cdef bint _eject(self, int index) noexcept nogil
    @cython.locals(has_fewer=bint)
    cdef inline double _score(self) noexcept nogil
    @cython.locals(i=int, j=int, key=double)
    cdef void _sort(self) noexcept nogil
    cdef inline double _prize(self, int stop) noexcept nogil
