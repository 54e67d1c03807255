Egg egg
