#define GAIN 100
