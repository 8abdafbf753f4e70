/* The preprocessor's work behind CLKILN_ARGS. Nothing here is for direct use. */
#ifndef CLKILN_ARG_LIST_H
#define CLKILN_ARG_LIST_H

#define CLKILN_65TH_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20, a21, \
                     a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40,  \
                     a41, a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59,  \
                     a60, a61, a62, a63, a64, n, ...)                                                                \
    n
#define CLKILN_COUNT_(...)                                                                                            \
    CLKILN_65TH_(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48, 47, 46, 45, 44, 43, \
                 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18,  \
                 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define CLKILN_EACH_NAME_(n) CLKILN_EACH_##n##_
#define CLKILN_EACH_(n, ...) CLKILN_EACH_NAME_(n)(__VA_ARGS__)

#define CLKILN_EACH_1_(a) CLKILN_ARG(a)
#define CLKILN_EACH_2_(a, ...) CLKILN_ARG(a), CLKILN_EACH_1_(__VA_ARGS__)
#define CLKILN_EACH_3_(a, ...) CLKILN_ARG(a), CLKILN_EACH_2_(__VA_ARGS__)
#define CLKILN_EACH_4_(a, ...) CLKILN_ARG(a), CLKILN_EACH_3_(__VA_ARGS__)
#define CLKILN_EACH_5_(a, ...) CLKILN_ARG(a), CLKILN_EACH_4_(__VA_ARGS__)
#define CLKILN_EACH_6_(a, ...) CLKILN_ARG(a), CLKILN_EACH_5_(__VA_ARGS__)
#define CLKILN_EACH_7_(a, ...) CLKILN_ARG(a), CLKILN_EACH_6_(__VA_ARGS__)
#define CLKILN_EACH_8_(a, ...) CLKILN_ARG(a), CLKILN_EACH_7_(__VA_ARGS__)
#define CLKILN_EACH_9_(a, ...) CLKILN_ARG(a), CLKILN_EACH_8_(__VA_ARGS__)
#define CLKILN_EACH_10_(a, ...) CLKILN_ARG(a), CLKILN_EACH_9_(__VA_ARGS__)
#define CLKILN_EACH_11_(a, ...) CLKILN_ARG(a), CLKILN_EACH_10_(__VA_ARGS__)
#define CLKILN_EACH_12_(a, ...) CLKILN_ARG(a), CLKILN_EACH_11_(__VA_ARGS__)
#define CLKILN_EACH_13_(a, ...) CLKILN_ARG(a), CLKILN_EACH_12_(__VA_ARGS__)
#define CLKILN_EACH_14_(a, ...) CLKILN_ARG(a), CLKILN_EACH_13_(__VA_ARGS__)
#define CLKILN_EACH_15_(a, ...) CLKILN_ARG(a), CLKILN_EACH_14_(__VA_ARGS__)
#define CLKILN_EACH_16_(a, ...) CLKILN_ARG(a), CLKILN_EACH_15_(__VA_ARGS__)
#define CLKILN_EACH_17_(a, ...) CLKILN_ARG(a), CLKILN_EACH_16_(__VA_ARGS__)
#define CLKILN_EACH_18_(a, ...) CLKILN_ARG(a), CLKILN_EACH_17_(__VA_ARGS__)
#define CLKILN_EACH_19_(a, ...) CLKILN_ARG(a), CLKILN_EACH_18_(__VA_ARGS__)
#define CLKILN_EACH_20_(a, ...) CLKILN_ARG(a), CLKILN_EACH_19_(__VA_ARGS__)
#define CLKILN_EACH_21_(a, ...) CLKILN_ARG(a), CLKILN_EACH_20_(__VA_ARGS__)
#define CLKILN_EACH_22_(a, ...) CLKILN_ARG(a), CLKILN_EACH_21_(__VA_ARGS__)
#define CLKILN_EACH_23_(a, ...) CLKILN_ARG(a), CLKILN_EACH_22_(__VA_ARGS__)
#define CLKILN_EACH_24_(a, ...) CLKILN_ARG(a), CLKILN_EACH_23_(__VA_ARGS__)
#define CLKILN_EACH_25_(a, ...) CLKILN_ARG(a), CLKILN_EACH_24_(__VA_ARGS__)
#define CLKILN_EACH_26_(a, ...) CLKILN_ARG(a), CLKILN_EACH_25_(__VA_ARGS__)
#define CLKILN_EACH_27_(a, ...) CLKILN_ARG(a), CLKILN_EACH_26_(__VA_ARGS__)
#define CLKILN_EACH_28_(a, ...) CLKILN_ARG(a), CLKILN_EACH_27_(__VA_ARGS__)
#define CLKILN_EACH_29_(a, ...) CLKILN_ARG(a), CLKILN_EACH_28_(__VA_ARGS__)
#define CLKILN_EACH_30_(a, ...) CLKILN_ARG(a), CLKILN_EACH_29_(__VA_ARGS__)
#define CLKILN_EACH_31_(a, ...) CLKILN_ARG(a), CLKILN_EACH_30_(__VA_ARGS__)
#define CLKILN_EACH_32_(a, ...) CLKILN_ARG(a), CLKILN_EACH_31_(__VA_ARGS__)
#define CLKILN_EACH_33_(a, ...) CLKILN_ARG(a), CLKILN_EACH_32_(__VA_ARGS__)
#define CLKILN_EACH_34_(a, ...) CLKILN_ARG(a), CLKILN_EACH_33_(__VA_ARGS__)
#define CLKILN_EACH_35_(a, ...) CLKILN_ARG(a), CLKILN_EACH_34_(__VA_ARGS__)
#define CLKILN_EACH_36_(a, ...) CLKILN_ARG(a), CLKILN_EACH_35_(__VA_ARGS__)
#define CLKILN_EACH_37_(a, ...) CLKILN_ARG(a), CLKILN_EACH_36_(__VA_ARGS__)
#define CLKILN_EACH_38_(a, ...) CLKILN_ARG(a), CLKILN_EACH_37_(__VA_ARGS__)
#define CLKILN_EACH_39_(a, ...) CLKILN_ARG(a), CLKILN_EACH_38_(__VA_ARGS__)
#define CLKILN_EACH_40_(a, ...) CLKILN_ARG(a), CLKILN_EACH_39_(__VA_ARGS__)
#define CLKILN_EACH_41_(a, ...) CLKILN_ARG(a), CLKILN_EACH_40_(__VA_ARGS__)
#define CLKILN_EACH_42_(a, ...) CLKILN_ARG(a), CLKILN_EACH_41_(__VA_ARGS__)
#define CLKILN_EACH_43_(a, ...) CLKILN_ARG(a), CLKILN_EACH_42_(__VA_ARGS__)
#define CLKILN_EACH_44_(a, ...) CLKILN_ARG(a), CLKILN_EACH_43_(__VA_ARGS__)
#define CLKILN_EACH_45_(a, ...) CLKILN_ARG(a), CLKILN_EACH_44_(__VA_ARGS__)
#define CLKILN_EACH_46_(a, ...) CLKILN_ARG(a), CLKILN_EACH_45_(__VA_ARGS__)
#define CLKILN_EACH_47_(a, ...) CLKILN_ARG(a), CLKILN_EACH_46_(__VA_ARGS__)
#define CLKILN_EACH_48_(a, ...) CLKILN_ARG(a), CLKILN_EACH_47_(__VA_ARGS__)
#define CLKILN_EACH_49_(a, ...) CLKILN_ARG(a), CLKILN_EACH_48_(__VA_ARGS__)
#define CLKILN_EACH_50_(a, ...) CLKILN_ARG(a), CLKILN_EACH_49_(__VA_ARGS__)
#define CLKILN_EACH_51_(a, ...) CLKILN_ARG(a), CLKILN_EACH_50_(__VA_ARGS__)
#define CLKILN_EACH_52_(a, ...) CLKILN_ARG(a), CLKILN_EACH_51_(__VA_ARGS__)
#define CLKILN_EACH_53_(a, ...) CLKILN_ARG(a), CLKILN_EACH_52_(__VA_ARGS__)
#define CLKILN_EACH_54_(a, ...) CLKILN_ARG(a), CLKILN_EACH_53_(__VA_ARGS__)
#define CLKILN_EACH_55_(a, ...) CLKILN_ARG(a), CLKILN_EACH_54_(__VA_ARGS__)
#define CLKILN_EACH_56_(a, ...) CLKILN_ARG(a), CLKILN_EACH_55_(__VA_ARGS__)
#define CLKILN_EACH_57_(a, ...) CLKILN_ARG(a), CLKILN_EACH_56_(__VA_ARGS__)
#define CLKILN_EACH_58_(a, ...) CLKILN_ARG(a), CLKILN_EACH_57_(__VA_ARGS__)
#define CLKILN_EACH_59_(a, ...) CLKILN_ARG(a), CLKILN_EACH_58_(__VA_ARGS__)
#define CLKILN_EACH_60_(a, ...) CLKILN_ARG(a), CLKILN_EACH_59_(__VA_ARGS__)
#define CLKILN_EACH_61_(a, ...) CLKILN_ARG(a), CLKILN_EACH_60_(__VA_ARGS__)
#define CLKILN_EACH_62_(a, ...) CLKILN_ARG(a), CLKILN_EACH_61_(__VA_ARGS__)
#define CLKILN_EACH_63_(a, ...) CLKILN_ARG(a), CLKILN_EACH_62_(__VA_ARGS__)
#define CLKILN_EACH_64_(a, ...) CLKILN_ARG(a), CLKILN_EACH_63_(__VA_ARGS__)

#endif
