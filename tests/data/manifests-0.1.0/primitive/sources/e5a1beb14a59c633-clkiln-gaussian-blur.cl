;
#undef a
#undef h
kiln_p->m2[0] = KILN_KEEP_IF_OFF(kiln_p, kiln_p->m2[0]) (out);
}
}
