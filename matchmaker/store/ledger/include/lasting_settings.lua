-- The part of the settings that must outlive Redis.
--! include journal
--! keys configs

local LASTING_META = {'config', 'retired', 'states', 'seasons', 'lineage'}

local function is_version(field) return match(field, '^history') end

-- Call before the fields are put. `versions` are those of `configs`.
local function journal_settings(meta, versions)
  if not has_history() then return end
  for _, field in ipairs(LASTING_META) do
    if meta[field] then journal('meta', field, get(K.meta, field), meta[field]) end
  end
  for field, value in pairs(versions) do
    if is_version(field) then journal('configs', field, '', value) end
  end
end

local function record_settings()
  for _, field in ipairs(LASTING_META) do journal('meta', field, false, get(K.meta, field)) end
  for _, field in ipairs(call('HKEYS', K.configs)) do
    if is_version(field) then journal('configs', field, false, get(K.configs, field)) end
  end
end
