/// @file
/// The whole language, and `run`.
#pragma once

#include <heddle/core/hide_macros.hpp>

#include <heddle/dsl/clauses.hpp>
#include <heddle/dsl/expressions.hpp>
#include <heddle/dsl/operands.hpp>
#include <heddle/run.hpp>

#include <heddle/core/restore_macros.hpp>
