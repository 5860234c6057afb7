/// @file
/// Headers that define macros with everyday names, and macros in the style of some that are not
/// here.
#pragma once

// NOLINTBEGIN(readability-identifier-naming)
#include <complex.h>
#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/dir.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <syslog.h>
#include <termios.h>
#include <unistd.h>

#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

// Windows.
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char
#define near
#define far
#define interface struct

// Qt.
#define emit
#define signals public
#define slots
#define forever for (;;)

// curses.
#define clear() wclear(stdscr)
#define move(y, x) wmove(stdscr, y, x)
#define lines cur_term->type.Numbers[2]
#define columns cur_term->type.Numbers[0]
// NOLINTEND(readability-identifier-naming)
