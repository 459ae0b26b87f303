#ifndef OWN_H
#define OWN_H

extern const char *const own_name;
extern int own_calls;

void call_own(void);

#endif
