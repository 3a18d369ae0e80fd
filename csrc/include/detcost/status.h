/* Status codes. No function of the library aborts, prints or keeps global error state. */
#ifndef DETCOST_STATUS_H
#define DETCOST_STATUS_H

#define DETCOST_API __attribute__((visibility("default")))
#define DETCOST_CHECKED __attribute__((visibility("default"), warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

enum detcost_status {
    DETCOST_SUCCESS = 0,
    DETCOST_EINVAL,    /* a null pointer, a wrong size, or a call out of order */
    DETCOST_EDOM,      /* a number outside its domain */
    DETCOST_ENOMEM,    /* an allocation failed */
    DETCOST_ENAN,      /* NaN in the data, or an infinity where none is allowed */
    DETCOST_ETOOFEW,   /* a class is empty, or too small to estimate from */
    DETCOST_ESING,     /* a singular matrix */
    DETCOST_ESAMEMEAN, /* the classes have the same mean */
    DETCOST_ENOSPREAD, /* a class has no spread along the projection */
    DETCOST_ECHANGED,  /* a later pass saw other data than the first */
    DETCOST_EFORMAT,   /* serialised bytes are damaged, or belong to another plan */
    DETCOST_ELIMIT     /* input past a documented limit */
};

/* A static sentence for any status, known or not. */
DETCOST_API const char *detcost_strerror(int status);

#ifdef __cplusplus
}
#endif
#endif
