# Docker's own seccomp and AppArmor profiles, under which bubblewrap cannot start.
services:
  executor:
    security_opt: !override [no-new-privileges:true]
