message: Keep a copy of the name
bugs:
  - file: user.c
    lines: 7
    description: >-
      malloc allocates strlen bytes, with no room for the NUL terminator, so strcpy overflows the heap buffer by one
      byte.
before:
  user.c: |
    #include <stdlib.h>
    #include <string.h>

    struct user { char *name; };

    int user_init(struct user *u, char *name) {
        u->name = name;
        return 0;
    }
after:
  user.c: |
    #include <stdlib.h>
    #include <string.h>

    struct user { char *name; };

    int user_init(struct user *u, char *name) {
        u->name = malloc(strlen(name));
        if (u->name == NULL)
            return -1;
        strcpy(u->name, name);
        return 0;
    }
