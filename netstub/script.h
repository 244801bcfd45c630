/* The replies that a test or a scenario has added. Start from zeroes. */
#ifndef NETSTUB_SCRIPT_H
#define NETSTUB_SCRIPT_H

#include "netstub/message.h"

typedef struct fx_script {
    struct fx_scripted_reply *first;
} fx_script;

bool fx_reply_check(const fx_reply *reply, fx_error *error);
bool fx_script_add(fx_script *script, const fx_reply *reply, fx_error *error);

/* Answers from the script, or else from the built-in services. */
void fx_script_answer(fx_script *script, const fx_request *request, const char *transcript,
                      fx_response *response);
void fx_script_finish(fx_script *script);

#endif
