#include "hardware/processor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/sysroot.h"
#include "base/text.h"

struct naming {
    const char *id, *name;
};

/* CPUID's vendor strings and Arm's implementer codes. */
static const struct naming vendors[] = {
    {"GenuineIntel", "Intel"}, {"AuthenticAMD", "AMD"},
    {"HygonGenuine", "Hygon"}, {"0x41", "Arm"},
    {"0x42", "Broadcom"},      {"0x43", "Cavium"},
    {"0x46", "Fujitsu"},       {"0x48", "HiSilicon"},
    {"0x4e", "NVIDIA"},        {"0x51", "Qualcomm"},
    {"0x61", "Apple"},         {"0x6d", "Microsoft"},
    {"0xc0", "Ampere"},        {NULL, NULL},
};

/* An arm64 kernel gives no model name, only the implementer and the part number. */
static const struct naming arm_parts[] = {
    {"0x41 0xd03", "Cortex-A53"},  {"0x41 0xd05", "Cortex-A55"},  {"0x41 0xd07", "Cortex-A57"},
    {"0x41 0xd08", "Cortex-A72"},  {"0x41 0xd0b", "Cortex-A76"},  {"0x41 0xd0c", "Neoverse N1"},
    {"0x41 0xd40", "Neoverse V1"}, {"0x41 0xd49", "Neoverse N2"}, {"0x41 0xd4f", "Neoverse V2"},
    {"0x41 0xd84", "Neoverse V3"}, {"0x41 0xd85", "Cortex-X925"}, {"0x41 0xd87", "Cortex-A725"},
    {"0x41 0xd8e", "Neoverse N3"}, {"0x43 0x0af", "ThunderX2"},   {"0x46 0x001", "A64FX"},
    {"0x48 0xd01", "Kunpeng 920"}, {"0xc0 0xac3", "AmpereOne"},   {NULL, NULL},
};

/* CPUID's hypervisor signatures, and the makers that virtual firmware claims. */
static const struct naming hypervisors[] = {
    {"KVMKVMKVM", "KVM"},
    {"Linux KVM Hv", "KVM"},
    {"Microsoft Hv", "Hyper-V"},
    {"XenVMMXenVMM", "Xen"},
    {"VMwareVMware", "VMware"},
    {"VBoxVBoxVBox", "VirtualBox"},
    {"TCGTCGTCGTCG", "QEMU"},
    {"QEMU", "QEMU"},
    {"linux,dummy-virt", "QEMU"},
    {"VMware, Inc.", "VMware"},
    {"xen", "Xen"},
    {NULL, NULL},
};

static const char *name_of(const struct naming *table, const char *id, const char *otherwise)
{
    for (; table->id; table++) {
        if (strcmp(table->id, id) == 0)
            return table->name;
    }
    return otherwise;
}

/* The number that text starts with, in decimal or after "0x". */
static int64_t leading_number(const char *text)
{
    char *end;
    long long number = strtoll(text, &end, erg_starts_with(text, "0x") ? 16 : 10);

    return end == text || number < 0 ? ERG_UNKNOWN : number;
}

static void note_model(struct erg_processor *processor, const char *model)
{
    erg_copy(processor->model, sizeof processor->model, model + strspn(model, " "));
    erg_trim(processor->model);
    if (erg_starts_with(processor->model, "POWER")) {
        processor->model[strcspn(processor->model, ",")] = '\0'; /* ", altivec supported" */
        erg_copy(processor->vendor, sizeof processor->vendor, "IBM");
    }
}

static void note_arm_part(struct erg_processor *processor, const char *part)
{
    char id[64];

    processor->model_number = leading_number(part);
    erg_format(id, sizeof id, "%s %s", processor->vendor_id, part);
    const char *model = name_of(arm_parts, id, NULL);
    if (model)
        note_model(processor, model);
    else if (!*processor->model)
        erg_format(processor->model, sizeof processor->model, "part %s", part);
}

static bool is_any(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

#define IS_ANY(name, ...) is_any(name, (const char *const[]){__VA_ARGS__, NULL})

void erg_processor_note(struct erg_processor *processor, const char *name, const char *value)
{
    if (IS_ANY(name, "vendor_id", "CPUVendor", "CPU implementer", "CPUImplementer")) {
        erg_copy(processor->vendor_id, sizeof processor->vendor_id, value);
        erg_copy(processor->vendor, sizeof processor->vendor, name_of(vendors, value, value));
    } else if (IS_ANY(name, "model name", "cpu", "CPUModel")) {
        note_model(processor, value);
    } else if (IS_ANY(name, "CPU part", "CPUPart")) {
        note_arm_part(processor, value);
    } else if (IS_ANY(name, "cpu family", "CPUFamilyNumber", "CPU architecture",
                      "CPUArchitecture")) {
        processor->family = leading_number(value);
    } else if (IS_ANY(name, "model", "CPUModelNumber")) {
        processor->model_number = leading_number(value);
    } else if (IS_ANY(name, "stepping", "CPUStepping", "CPU revision", "revision", "CPURevision")) {
        processor->stepping = leading_number(value);
    } else if (IS_ANY(name, "cpu MHz", "clock")) {
        processor->current_mhz = leading_number(value);
    } else if (IS_ANY(name, "Architecture")) {
        erg_copy(processor->architecture, sizeof processor->architecture, value);
    } else if (IS_ANY(name, "flags") && strstr(value, " hypervisor")) {
        erg_copy(processor->hypervisor, sizeof processor->hypervisor, "unknown");
    }
}

void erg_processor_clear(struct erg_processor *processor)
{
    *processor = (struct erg_processor){
        .family = ERG_UNKNOWN,
        .model_number = ERG_UNKNOWN,
        .stepping = ERG_UNKNOWN,
        .min_mhz = ERG_UNKNOWN,
        .max_mhz = ERG_UNKNOWN,
        .current_mhz = ERG_UNKNOWN,
    };
}

/* The kernel writes cpuinfo as it is read, so a short read is quick on any number of CPUs. */
static void read_first_cpuinfo_block(struct erg_processor *processor)
{
    char text[4096], *rest = text, *line;

    erg_sys_read_text(text, sizeof text, "/proc/cpuinfo");
    while ((line = strsep(&rest, "\n")) && *line) {
        char *name = strsep(&line, ":");

        if (line)
            erg_processor_note(processor, erg_trim(name), erg_trim(line));
    }
}

static int64_t read_mhz(const char *limit)
{
    uint64_t khz;

    if (!erg_sys_read_u64(&khz, "/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_%s_freq", limit))
        return ERG_UNKNOWN;
    return (int64_t)(khz / 1000);
}

static const char *find_hypervisor(const struct erg_processor *processor)
{
    static const char *const files[] = {"/sys/hypervisor/type", "/sys/class/dmi/id/sys_vendor",
                                        "/sys/firmware/devicetree/base/compatible"};
    const char *name = NULL;
    char text[64];

#if defined(__x86_64__)
    if (!*erg_sysroot()) {
        unsigned words[5] = {0};

        if (!*processor->hypervisor)
            return NULL;
        __cpuid(0x40000000, words[0], words[1], words[2], words[3]);
        name = name_of(hypervisors, (const char *)&words[1], NULL);
    }
#endif
    (void)processor;
    for (size_t i = 0; !name && i < ERG_COUNT(files); i++) {
        if (erg_sys_read_text(text, sizeof text, "%s", files[i]))
            name = name_of(hypervisors, text, NULL);
    }
    return name;
}

void erg_processor_read(struct erg_processor *processor)
{
    struct utsname system;

    erg_processor_clear(processor);
    if (!*erg_sysroot() && uname(&system) == 0)
        erg_processor_note(processor, "Architecture", system.machine);
    read_first_cpuinfo_block(processor);
    processor->min_mhz = read_mhz("min");
    processor->max_mhz = read_mhz("max");
    const char *hypervisor = find_hypervisor(processor);
    if (hypervisor)
        erg_copy(processor->hypervisor, sizeof processor->hypervisor, hypervisor);
}
