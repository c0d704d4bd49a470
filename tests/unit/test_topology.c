/* Host lists, and the files behind --topology and --routes. */
#include "unit.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "fabric/hostlist.h"
#include "fabric/topology.h"

static struct problem problem;
static struct topology topology;

static const char *write_file(const char *name, const char *text, size_t length)
{
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fwrite(text, 1, length, file);
    fclose(file);
    problem = (struct problem){0};
    return name;
}

static const char *file_of(const char *name, const char *text)
{
    return write_file(name, text, strlen(text));
}

static bool read_text(const char *text)
{
    topology_free(&topology);
    return topology_read(file_of("file", text), &topology, &problem);
}

/* The caller frees the text. */
static char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return text_format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static void assert_expands(const char *list, const char *expected)
{
    struct names names = {0};
    problem = (struct problem){0};
    bool expanded = hostlist_expand(list, 100, &names, &problem);
    char *text = names_join(&names, " ");
    if (expanded)
        assert_string_equal(text, expected);
    else
        assert_contains(problem.text, expected);
    free(text);
    names_free(&names);
}

TEST(host_lists_expand_as_in_slurm)
{
    assert_expands("n[08-10,3],login", "n08 n09 n10 n3 login");
    assert_expands("r[1-2]n[0-1]-ib", "r1n0-ib r1n1-ib r2n0-ib r2n1-ib");
    assert_expands("n[9-11]", "n9 n10 n11");
    assert_expands("n[3-1]", "rising ranges");
    assert_expands("n[1-3", "do not match");
    assert_expands("n[]", "rising ranges");
    assert_expands("n[0-999999999999]", "more than 100 names");
}

TEST(host_lists_compress_and_expand_again)
{
    static const char *const cases[][2] = {
        {"node0032 node0033 node0034 login1", "node[0032-0034],login1"},
        {"n8 n9 n10 n010 n011 n13", "n[8-10,010-011,13]"},
        {"r1n1-ib0 r1n2-ib0 r2n1-ib0 r2n2-ib0", "r1n[1-2]-ib0,r2n[1-2]-ib0"},
        {"n n1 n1a n1b", "n,n1,n1a,n1b"},
        {"1000000000000000000 1000000000000000001", "1000000000000000000,1000000000000000001"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct names names = names_split(cases[i][0], " ");
        char *list = hostlist_compress(&names);
        assert_string_equal(list, cases[i][1]);
        assert_expands(list, cases[i][0]);
        free(list);
        names_free(&names);
    }
}

/* Hosts as HOST@SWITCH, then cables as SWITCH-SWITCH. */
static void assert_shape(const char *expected)
{
    struct text_builder shape;
    text_begin(&shape);
    for (size_t i = 0; i < topology.attachment_count; i++)
        fprintf(shape.stream, " %s@%s", topology.attachments[i].host,
                topology.switches[topology.attachments[i].switch_index].name);
    for (size_t i = 0; i < topology.cable_count; i++)
        fprintf(shape.stream, " %s-%s", topology.switches[topology.cables[i].switches[0]].name,
                topology.switches[topology.cables[i].switches[1]].name);
    text_end(&shape);
    assert_string_equal(problem.text, "");
    assert_string_equal(shape.text + 1, expected);
    free(shape.text);
}

static void assert_reads(const char *text, const char *expected)
{
    read_text(text);
    assert_shape(expected);
    char *kept = text_copy(topology.text);
    topology_free(&topology);
    topology_read_copy(file_of("copy", kept), &topology, &problem);
    assert_shape(expected);
    free(kept);
}

static void assert_refused(const char *text, const char *cause)
{
    assert_false(read_text(text));
    assert_contains(problem.text, cause);
    assert_int_equal(topology.switch_count, 0);
}

TEST(a_tree_gives_distances)
{
    assert_reads("# racks\nSwitchName=s0 Nodes=n[0-1] LinkSpeed=100\nSwitchName=s1 Nodes=n1\n"
                 "SwitchName=s2 \\\n Nodes=n3 # far\nSwitchName=pod Switches=s[0-1]\n"
                 "SwitchName=top Switches=pod,s2\nSwitchName=lone Nodes=n4",
                 "n0@s0 n1@s0 n1@s1 n3@s2 n4@lone s0-pod s1-pod pod-top s2-top");
    assert_false(topology.cabled);
    int cables[6];
    topology_distances(&topology, (int[]){0}, 1, cables);
    assert_memory_equal(cables, ((int[]){0, 2, 3, 1, 2, -1}), sizeof cables);
    topology_distances(&topology, (int[]){0, 2, 0}, 3, cables);
    assert_memory_equal(cables, ((int[]){0, 2, 0, 1, 1, -1}), sizeof cables);
}

TEST(a_topology_survives_a_spreadsheet)
{
    assert_reads("\xef\xbb\xbfOur racks;;\r\n\"switchname=a nodes=n[0,1]\";;\r\n;;\r\n"
                 "SwitchName=b;Nodes=n2,n3;\r\nSWITCHNAME=c,NODES=n4,,\r\n",
                 "n0@a n1@a n2@b n3@b n4@c");
}

TEST(scontrol_repeats_hosts_on_upper_switches)
{
    assert_reads("[root@head ~]# scontrol show topology\nscontrol: warning: Debug=3 is old\n"
                 "SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-2] Switches=(null)\n"
                 "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[1-2] Switches=a,b\n"
                 "SwitchName=b Level=0 LinkSpeed=1 Nodes= Switches=(null)\n[root@head ~]#\n",
                 "n1@a n2@a a-top b-top");
    assert_reads("BlockName=b1 BlockIndex=0 Nodes=n1 BlockSize=1\n"
                 "BlockName=b2 BlockIndex=1 Nodes=n2 BlockSize=1\n"
                 "AggregatedBlock=b[1-2] BlockIndex=2 Nodes=n[1-2] BlockSize=2\n",
                 "n1@b1 n2@b2");
    assert_reads("SwitchName=a Nodes=n1\nSwitchName=top Nodes=n2 Switches=a\n",
                 "n1@a n2@top a-top");
}

TEST(letter_case_tells_switches_apart_where_it_must)
{
    assert_reads("SwitchName=a Nodes=n1\nSwitchName=A Nodes=n2\nSwitchName=b\n"
                 "SwitchName=top Switches=A,a,B\n",
                 "n1@a n2@A A-top a-top b-top");
    assert_refused("SwitchName=ab\nSwitchName=AB\nSwitchName=top Switches=aB\n", "not defined");
}

TEST(includes_are_relative_to_their_file_and_kept_expanded)
{
    mkdir("racks", 0700);
    file_of("racks/all.conf", "SwitchName=a Nodes=n1\ninclude b.conf # the new rack\n");
    file_of("racks/b.conf", "SwitchName=b Nodes=n2 \\");
    assert_reads("Include racks/all.conf\nSwitchName=top Switches=a,b\n", "n1@a n2@b a-top b-top");
    file_of("racks/b.conf", "\nSwitchName=b Node=n2\n");
    assert_refused("Include racks/all.conf\n", "racks/b.conf:2: \"Node\" is out of place");
    assert_refused("Include file\n", "include itself");
    assert_refused("Include racks\n", "not a plain file");
    assert_refused("Include gone.conf\nSwitchName=a Nodes=n1\n", "file:1: cannot read");
    problem = (struct problem){0};
    topology_read_copy("file", &topology, &problem);
    assert_shape("n1@a");
}

TEST(a_faulty_topology_is_refused)
{
    assert_refused("SwitchName=a Node=n0\n", ":1: \"Node\" is out of place");
    assert_refused("SwitchName=a Nodes=n0,\nn1\n", ":2: \"n1\" is not a setting");
    assert_refused("SwitchName=a Switches=b\n", "\"b\", which is not defined");
    assert_refused("SwitchName=a Nodes=n0\nSwitchName=a Nodes=n1\n", "defined twice");
    assert_refused("SwitchName=a Nodes=n[0-262144]\n", "more than 262144 names");
    assert_refused("---\n- topology: main\n  tree:\n", "topology.yaml is not read");
    assert_refused("\n", "no line such as");
    assert_refused("", "empty");
}

/* Two leaves that share a description, under a spine that also has a router. */
static const char cabling[] =
    "#\n# Topology file\n#\n\nChassis 1 (guid 0xa1)\n\nvendid=0x2c9\nswitchguid=0xa1(a1)\t# \n"
    "Switch\t9 \"S-00000000000000a1\"\t\t# \"leaf\" enhanced port 0 lid 1 lmc 0\n"
    "[1]\t\"H-00000000000000b1\"[1](b1) \t\t# \"n1 mlx4_0\" lid 4 4xFDR s=4 w=2 v=4\n"
    "[7][ext 3]\t\"S-00000000000000a3\"[1]\t\t# \"the \"top\"\" lid 3 2xHDR\n"
    "[8]\t\"S-00000000000000a3\"[2][ext 1]\t\t# \"the \"top\"\" lid 3 4x???\n"
    "[9]\t\"H-00000000000000c1\"[1](c1) \t\t# \"Some Aggregation Node\" lid 10 4xHDR\n\n"
    "Switch\t9 \"S-00000000000000a2\"\t\t# \"leaf\" base port 0 lid 2 lmc 0\n"
    "[1]\t\"H-00000000000000b1\"[2](b2) \t\t# \"n1 mlx4_0\" lid 6 4xFDR10\n"
    "[2]\t\"H-00000000000000b3\"[1](b3) \t\t# \"localhost HCA-1\" lid 8 4xFDR10\n"
    "[7]\t\"S-00000000000000a3\"[3]\t\t# \"the \"top\"\" lid 3 12xSDR\n\n"
    "Switch\t9 \"S-00000000000000a3\"\t\t# \"the \"top\"\" base port 0 lid 3 lmc 0\n"
    "[1]\t\"S-00000000000000a1\"[7][ext 3]\t\t# \"leaf\" lid 1 2xHDR\n"
    "[2][ext 1]\t\"S-00000000000000a1\"[8]\t\t# \"leaf\" lid 1 4x???\n"
    "[3]\t\"S-00000000000000a2\"[7]\t\t# \"leaf\" lid 2 12xSDR\n"
    "[4]\t\"R-00000000000000d1\"[1](d1) \t\t# \"router\" lid 12 4xEDR\n\n"
    "Rt\t1 \"R-00000000000000d1\"\t\t# \"router\"\n"
    "[1](d1) \t\"S-00000000000000a3\"[4]\t\t# lid 12 lmc 0 \"the \"top\"\" lid 3 4xEDR\n\n"
    "Ca\t1 \"H-00000000000000c1\"\t\t# \"Some Aggregation Node\"\n"
    "[1](c1) \t\"S-00000000000000a1\"[9]\t\t# lid 10 lmc 0 \"leaf\" lid 1 4xHDR\n\n"
    "Ca\t2 \"H-00000000000000b1\"\t\t# \"n1 mlx4_0\"\n"
    "[1](b1) \t\"S-00000000000000a1\"[1]\t\t# lid 4 lmc 1 \"leaf\" lid 1 4xFDR s=4 w=2 v=4\n"
    "[2](b2) \t\"S-00000000000000a2\"[1]\t\t# lid 6 lmc 1 \"leaf\" lid 2 4xFDR10\n\n"
    "Ca\t1 \"H-00000000000000b3\"\t\t# \"localhost HCA-1\"\n"
    "[1](b3) \t\"S-00000000000000a2\"[2]\t\t# lid 8 lmc 1 \"leaf\" lid 2 4xFDR10";

static const char tables[] =
    "Unicast lids [0x0-0xc] of switch Lid 1 guid 0x00000000000000a1 (leaf):\n"
    "  Lid  Out   Destination\n       Port     Info \n"
    "0x0004 001 : (Channel Adapter portguid 0x00000000000000b1: 'n1 mlx4_0')\n"
    "0x0006 007 : (Channel Adapter portguid 0x00000000000000b2: 'n1 mlx4_0')\n"
    "0x0007 008 : (path #2 out of 2: portguid 0x00000000000000b2)\n"
    "0x00ibwarn: [7] no answer\n08 008 \n4 valid lids dumped \n"
    "Unicast lids [0x0-0xc] of switch DR path slid 0; dlid 0; 0,7,3 guid 0x00000000000000a2 "
    "(leaf):\n"
    "0x0000\u00a0255 \n0x0004 007 \n0x0006 001 \n0x0008 002 \n4 lids dumped \n"
    "Unicast lids [0-12] of switch Lid 3 guid 0x00000000000000a3 ('the \"top\"'):\n"
    "0x0004 002 # n1\n0x0006 003 # n1\n0x0008 003 # localhost\n12 lids dumped";

#define LEAF_1 "leaf 0x00000000000000a1"
#define LEAF_2 "leaf 0x00000000000000a2"

TEST(ibnetdiscover_gives_ports_and_speeds)
{
    assert_reads(cabling, "n1@" LEAF_1 " n1@" LEAF_2 " H-00000000000000b3@" LEAF_2 " " LEAF_1
                          "-the \"top\" " LEAF_1 "-the \"top\" " LEAF_2 "-the \"top\"");
    assert_true(topology.cabled);
    assert_string_equal(topology.attachments[0].adapter, "mlx4_0");
    assert_string_equal(topology.attachments[1].adapter, "mlx4_0:2");
    assert_int_equal(topology.attachments[2].port, 2);
    assert_near(topology.attachments[0].speed.mb_per_s, 6818.18, 0.01);
    assert_near(topology.attachments[1].speed.mb_per_s, 5000, 0);
    assert_memory_equal(topology.cables[0].ports, ((int[]){7, 1}), sizeof(int[2]));
    assert_string_equal(topology.cables[0].speed.text, "2xHDR");
    assert_near(topology.cables[0].speed.mb_per_s, 12500, 0);
    assert_string_equal(topology.cables[1].speed.text, "");
    assert_near(topology.cables[2].speed.mb_per_s, 3000, 0);
}

TEST(output_that_is_cut_anywhere_or_doubled_is_refused)
{
    topology_free(&topology);
    for (size_t length = 0; length < strlen(cabling); length++)
        assert_false(topology_read(write_file("file", cabling, length), &topology, &problem));
    char *twice = text_format("%s\n%s", cabling, cabling);
    assert_refused(twice, "give one scan only");
    free(twice);
    assert_true(read_text(cabling));
    for (size_t length = 0; length < strlen(tables); length++)
        assert_false(routes_read(write_file("routes", tables, length), &topology, &problem));
    assert_false(topology.routed);
}

static bool read_tables_with(const char *old, const char *new)
{
    char *text = replaced(tables, old, new);
    assert_true(read_text(cabling));
    bool read = routes_read(file_of("routes", text), &topology, &problem);
    free(text);
    return read;
}

TEST(routes_follow_the_tables)
{
    int hops[ROUTE_HOPS_MAX];
    assert_true(read_tables_with("", "$ dump_fts\n"));
    assert_true(topology.routed);
    assert_int_equal(topology_route(&topology, 1, 2, hops), 0);
    assert_int_equal(topology_route(&topology, 0, 1, hops), 2);
    assert_memory_equal(hops, ((int[]){0, 5}), sizeof(int[2]));
    assert_int_equal(topology_route(&topology, 0, 2, hops), 2);
    assert_memory_equal(hops, ((int[]){2, 5}), sizeof(int[2]));
    assert_int_equal(topology_route(&topology, 2, 0, hops), 2);
    assert_memory_equal(hops, ((int[]){4, 3}), sizeof(int[2]));

    assert_true(read_tables_with("0x0006 003", "0x0006 255"));
    assert_int_equal(topology_route(&topology, 0, 1, hops), -1);
    assert_true(read_tables_with("0x0006 003", "0x0006 001"));
    assert_int_equal(topology_route(&topology, 0, 1, hops), -1);
}

TEST(tables_that_do_not_fit_are_refused)
{
    static const char *const cases[][3] = {
        {"a2 (leaf)", "e2 (leaf)", ":10: switch 0x00000000000000e2 is not in the topology"},
        {"a2 (leaf)", "a1 (leaf)", "a second table"},
        {"0x0006 001", "0x0006 002", "sends to n1 (LID 6) by port 2"},
        {"0x0006 003", "0x0006 005", "sends to n1 (LID 6) by port 5"},
        {"0x0006 003", "0x0006 x", "is not a LID and a port"},
        {"0x0007 008", "", "has 3 entries and not 4"},
        {"4 lids dumped", "", "cut short"},
        {"0x0000", "SubnGet(LFT) failed on switch\n0x0000", "did not answer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(read_tables_with(cases[i][0], cases[i][1]));
        assert_contains(problem.text, cases[i][2]);
    }
    assert_true(read_text("SwitchName=a Nodes=n1\n"));
    assert_false(routes_read(file_of("routes", tables), &topology, &problem));
    assert_contains(problem.text, "must be the output of `ibnetdiscover`");
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_lists_expand_as_in_slurm),
        cmocka_unit_test(host_lists_compress_and_expand_again),
        cmocka_unit_test(a_tree_gives_distances),
        cmocka_unit_test(a_topology_survives_a_spreadsheet),
        cmocka_unit_test(scontrol_repeats_hosts_on_upper_switches),
        cmocka_unit_test(letter_case_tells_switches_apart_where_it_must),
        cmocka_unit_test(includes_are_relative_to_their_file_and_kept_expanded),
        cmocka_unit_test(a_faulty_topology_is_refused),
        cmocka_unit_test(ibnetdiscover_gives_ports_and_speeds),
        cmocka_unit_test(output_that_is_cut_anywhere_or_doubled_is_refused),
        cmocka_unit_test(routes_follow_the_tables),
        cmocka_unit_test(tables_that_do_not_fit_are_refused),
    };
    char folder[] = "/tmp/pipesweep-topology-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    topology_free(&topology);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return failed;
}
