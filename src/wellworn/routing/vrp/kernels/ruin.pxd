cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.vrp.kernels.accepted_plans cimport AcceptedPlans
from wellworn.routing.vrp.kernels.problem_data cimport (
    Location, ProblemData, Route, VehicleType, Visit
)
from wellworn.routing.vrp.kernels.solution cimport Solution
from wellworn.core.kernels.rng cimport Rng


@cython.final
cdef class StringRemoval:
    cdef readonly ProblemData data
    cdef readonly Solution solution
    cdef readonly AcceptedPlans accepted
    cdef readonly Rng rng
    cdef Visit[::1] visits
    cdef const int[:, ::1] neighbours
    cdef int[::1] waiting, string
    cdef int64_t[::1] queued_at, ruined_at
    cdef int count, retried, longest_string, most_retried
    cdef int stride, cursor, tail_swap_neighbours, longest_removed_route
    cdef double mean_removed, split_rate, split_end, tail_swap_rate, trade_rate
    cdef double string_share, longest_share_string, route_split_rate, route_removal_rate

    @cython.locals(seed=int, strings=int, rank=int, stop=int, size=double, longest=double,
                   spread=double)
    cdef void ruin(self, double temperature) noexcept nogil
    cdef int _seed(self) noexcept nogil
    cdef int any_stop(self) noexcept nogil
    @cython.locals(is_waiting=bint)
    cdef void _retry(self, int stop) noexcept nogil
    cdef bint _enqueue(self, int stop) noexcept nogil
    @cython.locals(spared=int, others=int, i=int, gap=int, size=int, first=int, last=int, node=int)
    cdef void _remove_string(self, int stop, int length) noexcept nogil
    cdef inline bint _is_fixed(self, int node) noexcept nogil
    cdef void _remove(self, int node) noexcept nogil
    @cython.locals(rank=int, other=int, after=int, node=int, offset=int)
    cdef void _reconnect(self, int stop) noexcept nogil
    cdef void _split(self, int stop) noexcept nogil
    @cython.locals(rank=int)
    cdef void _remove_route(self, int stop, double temperature) noexcept nogil
    @cython.locals(node=int, loss=double)
    cdef bint _makes_a_loss(self, int stop, double temperature) noexcept nogil
    cdef inline int _size(self, int stop) noexcept nogil
    cdef inline bint _can_follow(self, int a, int b) noexcept nogil
    @cython.locals(other=int, type=int)
    cdef void _trade(self, int stop) noexcept nogil
