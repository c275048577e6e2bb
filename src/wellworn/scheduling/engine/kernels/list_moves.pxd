cimport cython

from wellworn.core.kernels.rng cimport Rng
from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData, Step
from wellworn.scheduling.engine.kernels.list_schedule cimport ListSchedule

cdef int ANY_LINE, NONE, QUANTILES, LONGEST_RUN, ANCHORS


@cython.final
cdef class ListMoves:
    cdef ListSchedule plan
    cdef FactoryData data
    cdef Rng rng
    cdef int[::1] order, place, lines, sent, target, is_sent, wanted, offsets
    cdef int count, size, first, stop
    cdef double swap_rate, run_rate

    @cython.locals(at=int, options=int, is_swap=bint, is_whole=bint)
    cdef bint propose(self, double job_rate) noexcept nogil
    @cython.locals(at=int, operation=int)
    cdef void undo(self) noexcept nogil
    @cython.locals(_=int, best=int, at=int, way=int, shortest=double)
    cdef int _anchor(self, int operation, int line) noexcept nogil
    cdef int _on_line(self, int at, int way, int line) noexcept nogil
    cdef void _swap(self, int operation, int other, bint is_whole) noexcept nogil
    @cython.locals(_=int, at=int, length=int, is_behind=bint)
    cdef void _move_run(self, int operation, int anchor, bint is_whole) noexcept nogil
    @cython.locals(ahead=int, line=int)
    cdef void _send_job(
        self, int operation, int anchor, bint is_behind, bint takes_lines
    ) noexcept nogil
    cdef void _send_step(self, int operation, int target, int line) noexcept nogil
    @cython.locals(index=int, is_able=bint)
    cdef void _send(self, int operation, int target, int line) noexcept nogil
    @cython.locals(at=int, filled=int, index=int)
    cdef void _apply(self) noexcept nogil
