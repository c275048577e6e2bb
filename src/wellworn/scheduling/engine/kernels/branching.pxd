cimport cython
from libc.stdint cimport int64_t

from wellworn.scheduling.engine.kernels.shop_data cimport Node, ShopData


@cython.final
cdef class BranchAndBound:
    cdef ShopData data
    cdef int objective, tie_breaker
    cdef double best, best_tie, quickest
    cdef int64_t work
    cdef readonly bint has_improved
    cdef readonly int[::1] best_order, best_lines
    cdef int[::1] order, line_of, setup, spell
    cdef double[::1] ends, free
    cdef double[:, ::1] costs

    cpdef bint run(self, int64_t work) noexcept
    @cython.locals(job=int, line=int, link=int, ready=double, end=double)
    cdef void _branch(self, int depth, double latest) noexcept nogil
    @cython.locals(spell=int, setup=int, later_spell=int, free=double, start=double, end=double,
                   changeover=double)
    cdef void _try(self, int depth, double latest, int job, int line, double ready) noexcept nogil
    @cython.locals(job=int, end=double, bound=double, tie=double, is_tied=bint)
    cdef bint _is_promising(self, int depth, double latest) noexcept nogil
