/* The processes that the window starts, so that no driver or kernel ever runs inside it. */
#ifndef VIEW_WORKER_H
#define VIEW_WORKER_H

/* Answers requests until the window has gone. */
int view_worker_main(void);

/* Prints a line for each device: its id, a tab and its name. */
int view_devices_main(void);

#endif
