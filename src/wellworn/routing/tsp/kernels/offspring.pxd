cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.tsp.kernels.ab_cycles cimport ABCycles
from wellworn.routing.tsp.kernels.population cimport Population
from wellworn.routing.travel.kernels.neighbour_lists cimport NeighbourLists

cdef int MAX_CUTS, FAILURES_KEPT


@cython.final
cdef class EaxOffspring:
    cdef Costs costs
    cdef Population population
    cdef NeighbourLists outgoing
    cdef int size, parent, cut_count, subtours, changes
    cdef int64_t gain, stamp, work
    cdef int[::1] unsorted, cuts, ranks, mates, subtour_of, subtour_sizes, members
    cdef int[:, ::1] log
    cdef int64_t[::1] inside
    cdef int64_t[::1] failures

    cdef bint make(self, int parent, ABCycles cycles, int cycle) noexcept nogil
    @cython.locals(low=int, high=int, shifted=int)
    cdef void keep(self) noexcept nogil
    cdef void undo(self) noexcept nogil
    cdef inline void _sort_cuts(self, ABCycles cycles, int start) noexcept nogil
    cdef inline void _pair_ports(self, ABCycles cycles, int start) noexcept nogil
    cdef inline void _find_subtours(self) noexcept nogil
    cdef int _port(self, ABCycles cycles, int start, int i) noexcept nogil
    cdef bint _applies(self, ABCycles cycles, int start, int stop) noexcept nogil
    cdef bint _join_subtours(self) noexcept nogil
    cdef inline int64_t _longest_edge(self, int a) noexcept nogil
    cdef bint _join_smallest_subtour(self) noexcept nogil
    cdef inline void _merge_subtours(self, int subtour, int joined) noexcept nogil
    @cython.locals(smallest=int)
    cdef inline int _smallest_subtour(self) noexcept nogil
    cdef int _list_members(self, int subtour) noexcept nogil
    cdef inline int _segment_of(self, int node) noexcept nogil
    cdef inline int _segment_size(self, int segment) noexcept nogil
    cdef inline void _relink(self, int node, int side, int old, int new) noexcept nogil
