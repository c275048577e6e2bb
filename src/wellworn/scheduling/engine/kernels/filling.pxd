cimport cython
from libc.stdint cimport int64_t

from wellworn.core.kernels.rng cimport Rng
from wellworn.scheduling.engine.kernels.shop_data cimport Node, ShopData

cdef double LEFT_OUT
cdef int LONGEST_BLOCK, ANCHORS


@cython.final
cdef class Filling:
    cdef ShopData data
    cdef Rng rng
    cdef int[::1] order, trial, decoded, best_order, lines, trial_lines, best_lines, setup, spell
    cdef double[::1] ends, free
    cdef double[3] costs
    cdef double time_price, busy, energy, best_cost, best_tie
    cdef int objective, tie_breaker, count
    cdef readonly int best_count
    cdef readonly int64_t work

    cpdef void start_from(self, int[::1] order, int[::1] lines) noexcept
    cpdef void run(self, int64_t work, double temperature) noexcept
    @cython.locals(at=int, lowest=int, first=int, other=int, length=int, target=int, line=int)
    cdef void _propose(self) noexcept nogil
    @cython.locals(_=int, anchor=int, shortest=double)
    cdef int _anchor(self, int job) noexcept nogil
    @cython.locals(filled=int, at=int, moved=int)
    cdef void _move(self, int first, int length, int target, int line) noexcept nogil
    @cython.locals(is_cheaper=bint, energy=double)
    cdef void _try(self, double limit) noexcept nogil
    @cython.locals(at=int)
    cdef void _store(self, int[::1] order, int[::1] lines) noexcept nogil
    @cython.locals(count=int, line=int, job=int, at=int, listed=int)
    cdef int _decode(self) noexcept nogil
    @cython.locals(link=int, spell=int, ready=double, start=double, end=double)
    cdef inline bint _place(self, int job, int line) noexcept nogil
