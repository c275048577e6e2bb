cimport cython
from libc.stdint cimport int64_t

from wellworn.core.kernels.rng cimport Rng
from wellworn.scheduling.engine.kernels.factory_data cimport Totals
from wellworn.scheduling.engine.kernels.list_moves cimport ListMoves
from wellworn.scheduling.engine.kernels.list_schedule cimport ListSchedule

cdef int MOVE_WORK
cdef double ROUNDING


@cython.final
cdef class ListAnnealing:
    cdef ListSchedule plan
    cdef ListMoves moves
    cdef Rng rng
    cdef readonly int[::1] best_order, best_lines, is_made
    cdef readonly double[::1] best_starts
    cdef int[::1] criteria
    cdef readonly Totals best
    cdef Totals limits
    cdef int lookahead
    cdef readonly double scale

    @cython.locals(at=int)
    cpdef void consider(self, bint wins_ties) noexcept nogil
    @cython.locals(roots=double, rises=int, limit=double, added=double)
    cpdef void run(self, int64_t work, double temperature, double job_rate) noexcept
    @cython.locals(rank=int, cost=double, lowest=double)
    cdef bint _is_better(self, bint wins_ties) noexcept nogil
