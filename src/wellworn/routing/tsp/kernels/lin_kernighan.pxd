cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.tsp.kernels.array_tour cimport ArrayTour
from wellworn.routing.travel.kernels.neighbour_lists cimport NeighbourLists

cdef int MAX_DEPTH, TWO_FLIPS, SEGMENT_SWAP, FLIP_BOTH


@cython.final
cdef class PendingFlips:
    cdef ArrayTour tour
    cdef int count, position, sign
    cdef int64_t stamp
    cdef int[::1] starts, mirrors
    cdef unsigned int[::1] lengths
    cdef int64_t[::1] cut_at
    cdef const int[:, ::1] backbone

    cdef inline void begin(self, int head, int direction) noexcept nogil
    @cython.locals(position=int, mirrored=int, offset=cython.uint, inside=int, flips=int)
    cdef inline void locate(self, int node) noexcept nogil
    cdef inline int beside(self, int node, int side) noexcept nogil
    cdef inline void cut(self, int a, int b) noexcept nogil
    cdef inline void reverse(self, int start, int stop) noexcept nogil
    cdef inline void commit(self) noexcept nogil


@cython.final
cdef class LinKernighan:
    cdef readonly ArrayTour tour
    cdef public int64_t work
    cdef const int[:, ::1] trusted
    cdef int64_t[::1] cost_cache
    cdef int depth
    cdef Costs costs
    cdef PendingFlips pending
    cdef NeighbourLists outgoing, incoming
    cdef int size, queue_front, active, tail, touches
    cdef bint forward, closed
    cdef int[::1] queue, touched
    cdef unsigned char[::1] is_active
    cdef int64_t gain, best_gain, gained
    cdef int t3, t4, t5, t6, kind, near, far

    cpdef void activate(self, int node) noexcept nogil
    cpdef void activate_all(self, const int[::1] nodes) noexcept nogil
    cpdef bint run(self, int64_t work)
    cdef void descend(self, int64_t until) noexcept nogil
    cdef bint _improve(self, int t1, int direction) noexcept nogil
    @cython.locals(matches=int)
    cdef inline bint _trusts(self, int origin, int target) noexcept nogil
    cdef void _choose_step(self, int t2) noexcept nogil
    @cython.locals(q=int, sign=int)
    cdef inline void _after_flip(self, int t3, int t4, int p, int64_t gain) noexcept nogil
    cdef inline void _after_subtour(self, int t3, int t4, int p, int64_t gain) noexcept nogil
    cdef inline void _consider(
        self, int t3, int t4, int t5, int t6, int64_t gain, int kind, int near, int far
    ) noexcept nogil
    cdef void _take_step(self) noexcept nogil
    cdef inline int64_t _edge(self, int a, int head) noexcept nogil
    cdef inline int64_t _tour_edge(self, int a, int b) noexcept nogil
    cdef inline int _candidate(self, int head, int rank, int64_t gain) noexcept nogil
    cdef inline int64_t _candidate_cost(self, int head, int rank) noexcept nogil
