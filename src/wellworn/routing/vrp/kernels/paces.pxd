cimport cython


cdef struct Spell:
    double start, end, factor, speed, driven


@cython.final
cdef class Paces:
    cdef const Spell[:, ::1] spells, slots
    cdef const int[:, ::1] index
    cdef double day, slots_per_time, far

    @cython.locals(time=double)
    cdef double duration(self, int pace, double departure, double travel) noexcept nogil
    @cython.locals(spent=double, days=double, at=int, spell=Spell)
    cdef double _across(self, int pace, double time, double travel) noexcept nogil
    cdef double duration_until(self, int pace, double arrival, double travel) noexcept nogil
    @cython.locals(days=double)
    cdef double covered(self, int pace, double start, double end) noexcept nogil
    @cython.locals(best=double, most=double, time=double, covered=double, ahead=double)
    cdef double quickest(self, int pace, double first, double last, double length) noexcept nogil
    cdef double factor(self, int pace, double time) noexcept nogil
    cdef double time_left(self, int pace, double time) noexcept nogil
    cdef inline double _midnight(self, double time) noexcept nogil
    cdef inline double _daily(self, int pace) noexcept nogil
    cdef inline double _driven(self, int pace, double time) noexcept nogil
    @cython.locals(at=int)
    cdef inline int _spell(self, int pace, double time) noexcept nogil
