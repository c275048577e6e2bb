cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.tsp.kernels.differences cimport Differences
from wellworn.routing.tsp.kernels.population cimport Population
from wellworn.routing.travel.kernels.neighbour_lists cimport NeighbourLists

cdef int MAX_CUTS, FAILURES_KEPT


@cython.final
cdef class Child:
    cdef Costs costs
    cdef Population population
    cdef NeighbourLists outgoing
    cdef int size, parent, cut_count, rings, changes
    cdef int64_t gain, stamp, work
    cdef int[::1] unsorted, cuts, ranks, mates, ring_of, ring_sizes, members
    cdef int[:, ::1] log
    cdef int64_t[::1] inside
    cdef int64_t[::1] failures

    cdef bint make(self, int parent, Differences differences, int cycle) noexcept nogil
    @cython.locals(low=int, high=int, shifted=int)
    cdef void keep(self) noexcept nogil
    cdef void undo(self) noexcept nogil
    cdef inline void _sort_cuts(self, Differences differences, int start) noexcept nogil
    cdef inline void _pair_ports(self, Differences differences, int start) noexcept nogil
    cdef inline void _find_rings(self) noexcept nogil
    cdef int _port(self, Differences differences, int start, int i) noexcept nogil
    cdef bint _applies(self, Differences differences, int start, int stop) noexcept nogil
    cdef bint _join_rings(self) noexcept nogil
    cdef inline int64_t _dearest_cut(self, int a) noexcept nogil
    cdef bint _join_smallest_ring(self) noexcept nogil
    cdef inline void _merge_rings(self, int ring, int joined) noexcept nogil
    @cython.locals(smallest=int)
    cdef inline int _smallest_ring(self) noexcept nogil
    cdef int _list_members(self, int ring) noexcept nogil
    cdef inline int _stretch_of(self, int node) noexcept nogil
    cdef inline int _stretch_size(self, int stretch) noexcept nogil
    cdef inline void _relink(self, int node, int side, int old, int new) noexcept nogil
