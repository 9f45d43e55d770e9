#include "analyzer/input/clang/AllowList.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/Option.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace clang::options;

namespace matlens {
namespace {

// clang-format off

/// Every option of these groups, and of the groups in them, is allowed.
constexpr std::array WholeGroups = {
    OPT_O_Group, OPT_W_Group, OPT_pedantic_Group, OPT_m_Group,
    OPT_LongDouble_Group, OPT_clang_i_Group, OPT_I_Group, OPT_g_Group,
    OPT_g_flags_Group, OPT_fsan_cov_Group, OPT_clang_ignored_f_Group,
    OPT_clang_ignored_m_Group, OPT_clang_ignored_gcc_optimization_f_Group};

/// Of these, the driver's switches are: the options without a value.
constexpr std::array GroupsOfSwitches = {OPT_f_Group, OPT_f_clang_Group};

/// The members of those groups that write a file beside the object, fill a
/// cache of modules, start another program, or cut the module in two.
constexpr std::array Exceptions = {
    OPT_fstack_usage, OPT_ftest_coverage, OPT_fprofile_arcs, OPT_ftime_trace,
    OPT_ftime_report, OPT_fsave_optimization_record, OPT_gsplit_dwarf,
    OPT_gsplit_dwarf_EQ, OPT_gmodules, OPT_fmodules, OPT_fimplicit_modules,
    OPT_fmodule_header, OPT_fno_integrated_as, OPT_fno_integrated_cc1,
    OPT_fno_integrated_objemitter, OPT_fclangir, OPT_fsplit_lto_unit,
    OPT_fwhole_program_vtables};

constexpr std::array SingleOptions = {
    // Where headers are, and what they see.
    OPT_D, OPT_U, OPT_undef, OPT_F, OPT_B, OPT_embed_dir_EQ, OPT_nostdinc,
    OPT_nostdincxx, OPT_nostdlibinc, OPT_nobuiltininc, OPT__sysroot_EQ,
    OPT_gcc_toolchain, OPT_gcc_install_dir_EQ, OPT_gcc_triple_EQ, OPT_stdlib_EQ,
    OPT_no_canonical_prefixes, OPT_no_default_config, OPT_pthread,
    OPT_fmodule_file, OPT_fprebuilt_module_path, OPT_ffile_prefix_map_EQ,
    OPT_fmacro_prefix_map_EQ, OPT_fdebug_prefix_map_EQ,
    OPT_fcoverage_prefix_map_EQ, OPT_ffile_compilation_dir_EQ,
    OPT_fdebug_compilation_dir_EQ, OPT_fdebug_default_version,
    // The language.
    OPT_x, OPT_std_EQ, OPT_ansi, OPT_w, OPT_fcheck_new, OPT_finput_charset_EQ,
    OPT_fexec_charset_EQ, OPT_fbracket_depth_EQ, OPT_fconstexpr_depth_EQ,
    OPT_fconstexpr_steps_EQ, OPT_ftemplate_depth_EQ, OPT_foperator_arrow_depth_EQ,
    OPT_fgnuc_version_EQ, OPT_fms_compatibility_version, OPT_fmsc_version,
    OPT_flax_vector_conversions_EQ, OPT_altivec_src_compat, OPT_fno_builtin_,
    OPT_fopenmp_EQ, OPT_fopenmp_version_EQ, OPT_fstrict_flex_arrays_EQ,
    OPT_cxx_static_destructors_EQ, OPT_fmatrix_memory_layout_EQ,
    // Arithmetic.
    OPT_ffp_contract, OPT_ffp_model_EQ, OPT_ffp_eval_method_EQ,
    OPT_ffp_exception_behavior_EQ, OPT_fexcess_precision_EQ,
    OPT_fdenormal_fp_math_EQ, OPT_ffinite_math_only, OPT_fno_finite_math_only,
    OPT_fcomplex_arithmetic_EQ, OPT_fcx_limited_range, OPT_fno_cx_limited_range,
    OPT_fcx_fortran_rules, OPT_fno_cx_fortran_rules, OPT_fveclib,
    OPT_ftrapv_handler_EQ, OPT_ftrap_function_EQ,
    // The binary interface, and the machine code.
    OPT_target, OPT_fvisibility_EQ, OPT_fpack_struct_EQ, OPT_fnew_alignment_EQ,
    OPT_faligned_new_EQ, OPT_fmax_type_align_EQ, OPT_fcxx_abi_EQ,
    OPT_fclang_abi_compat_EQ, OPT_ftlsmodel_EQ, OPT_fextend_args_EQ,
    OPT_falign_functions_EQ, OPT_falign_loops_EQ, OPT_fcf_protection_EQ,
    OPT_fbasic_block_sections_EQ, OPT_fbinutils_version_EQ,
    OPT_fpatchable_function_entry_EQ, OPT_fzero_call_used_regs_EQ,
    OPT_ftrivial_auto_var_init, OPT_ftrivial_auto_var_init_max_size,
    OPT_fextend_variable_liveness_EQ, OPT_finline_max_stacksize_EQ,
    OPT_femit_dwarf_unwind_EQ, OPT_flto_EQ, OPT_frandom_seed_EQ, OPT__param,
    OPT_fdiagnostics_color_EQ, OPT_fmessage_length_EQ, OPT_pipe,
    OPT_Qunused_arguments,
    // Sanitizers and profiles. Only the compiled program writes a profile.
    OPT_fsanitize_EQ, OPT_fno_sanitize_EQ, OPT_fsanitize_trap_EQ,
    OPT_fno_sanitize_trap_EQ, OPT_fsanitize_recover_EQ,
    OPT_fno_sanitize_recover_EQ, OPT_fsanitize_ignorelist_EQ,
    OPT_fsanitize_memory_track_origins_EQ, OPT_sanitize_address_use_after_return_EQ,
    OPT_pg, OPT_fprofile_generate_EQ, OPT_fprofile_instr_generate_EQ,
    OPT_fcs_profile_generate_EQ, OPT_fprofile_use_EQ, OPT_fprofile_instr_use_EQ,
    OPT_fprofile_sample_use_EQ, OPT_fprofile_update_EQ, OPT_fprofile_list_EQ,
    // What the driver makes of such flags, as a `-cc1` command has it.
    OPT_target_cpu, OPT_tune_cpu, OPT_target_feature, OPT_target_abi,
    OPT_mfloat_abi, OPT_mrelocation_model, OPT_pic_level, OPT_pic_is_pie,
    OPT_mframe_pointer_EQ, OPT_mreassociate, OPT_menable_no_infs,
    OPT_menable_no_nans, OPT_relaxed_aliasing, OPT_vectorize_loops,
    OPT_vectorize_slp, OPT_stack_protector, OPT_funwind_tables_EQ,
    OPT_mconstructor_aliases, OPT_internal_isystem, OPT_internal_externc_isystem,
    OPT_fno_pch_timestamp};

/// The options of LLVM that tune its optimizer start with one of these.
constexpr std::array LlvmPrefixes = {
    "enable-", "disable-", "inline", "unroll-", "vectorize", "force-", "slp-",
    "matrix-", "fuse-matrix", "x86-", "aarch64-", "arm-", "riscv-"};

// clang-format on

/// A value that is a number or a truth names no file and no program.
bool isAllowedLlvmOption(StringRef Text) {
  auto [Name, Value] = Text.ltrim('-').split('=');
  bool IsPlain = all_of(Value, isDigit) || Value == "true" || Value == "false";
  return Name == "matlens" || Name == "matrix-default-layout" ||
         (IsPlain && cl::getRegisteredOptions().contains(Name) &&
          !Name.contains("file") && !Name.contains("interactive") &&
          (Name == "polly" || any_of(LlvmPrefixes, [&](StringRef Prefix) {
             return Name.starts_with(Prefix);
           })));
}

bool isAllowed(const Flag &F) {
  // The driver may hand a value on as a word of its own, which the front end
  // would then take for a response file.
  if (any_of(F.Values, [](StringRef V) { return V.starts_with('@'); }))
    return false;
  if (loadsOurPlugin(F))
    return true;
  if (F.Id == OPT_mllvm)
    return isAllowedLlvmOption(F.Values[0]);
  // A triple also names a config file, and other modes have other options.
  if (F.Id == OPT_target)
    return !StringRef(F.Values[0]).contains('/');
  if (F.Id == OPT_driver_mode)
    return F.Values[0] == "gcc" || F.Values[0] == "g++";

  opt::Option Own = clang::getDriverOptTable().getOption(F.Id);
  bool IsSwitch = Own.getKind() == opt::Option::FlagClass &&
                  Own.hasVisibilityFlag(ClangOption) &&
                  Own.getGroup().isValid() &&
                  is_contained(GroupsOfSwitches, Own.getGroup().getID());
  return !is_contained(Exceptions, F.Id) &&
         (IsSwitch || is_contained(SingleOptions, F.Id) ||
          any_of(WholeGroups, [&](ID Group) { return Own.matches(Group); }));
}

bool isPartOfEveryCommand(const Flag &F) {
  return is_contained({OPT_INPUT, OPT__DASH_DASH, OPT_o, OPT_c, OPT_S}, F.Id);
}

/// The name of a file that a flag would write differs for each source.
std::string nameOf(const Flag &F) {
  opt::Option Own = clang::getDriverOptTable().getOption(F.Id);
  return Own.matches(OPT_M_Group) || F.Id == OPT_fmodule_output_EQ
             ? Own.getPrefixedName().str()
             : join(F.Spelling, " ");
}

} // namespace

void keepAllowed(std::vector<Flag> &Flags, std::set<std::string> &LeftOut) {
  erase_if(Flags, isPartOfEveryCommand);
  for (const Flag &F : Flags)
    if (!isAllowed(F))
      LeftOut.insert(nameOf(F));
  erase_if(Flags, std::not_fn(isAllowed));
}

} // namespace matlens
