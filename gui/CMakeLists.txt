# The desktop app. Without Qt, everything else still builds.
