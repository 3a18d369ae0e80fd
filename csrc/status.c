#include "detcost/status.h"

const char *detcost_strerror(int status) {
    switch (status) {
    case DETCOST_SUCCESS:
        return "success";
    case DETCOST_EINVAL:
        return "invalid argument";
    case DETCOST_EDOM:
        return "a number lies outside its domain";
    case DETCOST_ENOMEM:
        return "out of memory";
    case DETCOST_ENAN:
        return "the data hold NaN, or an infinity where none is allowed";
    case DETCOST_ETOOFEW:
        return "a class has too few members";
    case DETCOST_ESING:
        return "the matrix is singular";
    case DETCOST_ESAMEMEAN:
        return "the classes have the same mean";
    case DETCOST_ENOSPREAD:
        return "a class has no spread along the projection";
    case DETCOST_ECHANGED:
        return "the scores changed between passes";
    case DETCOST_EFORMAT:
        return "serialised data are damaged or belong to another plan";
    case DETCOST_ELIMIT:
        return "the input is past a documented limit";
    default:
        return "unknown status";
    }
}
