package guard

import "strings"

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var swarmNames = setOf("swarm_members swarm_events swarm_conflicts " + ResolveProcedure)

// dolt_query_diff and dolt_test_run are left out because they run SQL in an engine of their own.
var tableFunctions = setOf(`
	dolt_branch_status dolt_diff dolt_diff_stat dolt_diff_summary dolt_json_diff dolt_log dolt_patch dolt_schema_diff
`)

var variables = setOf(`
	autocommit character_set_client character_set_connection character_set_results collation_connection
	cte_max_recursion_depth default_storage_engine default_week_format div_precision_increment foreign_key_checks
	group_concat_max_len information_schema_stats_expiry innodb_lock_wait_timeout insert_id interactive_timeout
	lc_messages lc_time_names lock_wait_timeout max_execution_time max_join_size net_read_timeout
	net_write_timeout session_track_schema session_track_state_change session_track_system_variables
	session_track_transaction_info sort_buffer_size sql_auto_is_null sql_big_selects sql_log_bin sql_mode sql_notes
	sql_quote_show_create sql_safe_updates sql_select_limit sql_warnings swarm_require_fresh time_zone
	transaction_isolation transaction_read_only tx_isolation tx_read_only unique_checks wait_timeout
`)

// reachingFunctions look at the history or the snapshot, or may wait.
var reachingFunctions = setOf(`
	has_new_updates known_stale last_sync last_sync_detail

	active_branch dolt_hashof dolt_hashof_db dolt_hashof_table dolt_merge_base dolt_storage_format dolt_version
	has_ancestor hashof

	get_lock sleep
`)

// The JSON schema functions are left out because a schema can refer to a file or a URL.
var functions = setOf(`
	abs acos adddate any_value ascii asin atan atan2 avg bin bin_to_uuid bit_and bit_count bit_length bit_or bit_xor ceil
	ceiling char char_length character_length charset coalesce coercibility collation compress concat concat_ws
	connection_id conv convert_tz cos cot count crc32 curdate current_date current_time current_timestamp current_user
	curtime database date date_add date_format date_sub datediff datetime day dayname dayofmonth dayofweek dayofyear
	degrees dense_rank distance elt exp export_set extract field find_in_set first first_value floor format found_rows
	from_base64 from_days from_unixtime from_vector geomcollection geometrycollection get_format greatest
	group_concat hex hour if ifnull inet6_aton inet6_ntoa inet_aton inet_ntoa insert instr is_binary is_free_lock is_ipv4
	is_ipv4_compat is_ipv4_mapped is_ipv6 is_used_lock is_uuid isnull json_array json_array_append json_array_insert
	json_arrayagg json_contains json_contains_path json_depth json_extract json_insert json_keys json_length json_merge
	json_merge_patch json_merge_preserve json_object json_objectagg json_overlaps json_pretty json_quote json_remove
	json_replace json_search json_set json_storage_free json_storage_size
	json_table json_type json_unquote json_valid json_value lag last last_day last_insert_id last_insert_uuid last_value
	lcase lead least left length linestring ln localtime localtimestamp locate log log10 log2 lower lpad ltrim make_set
	max md5 microsecond mid min minute mod month monthname multilinestring multipoint multipolygon now ntile nullif oct
	octet_length ord percent_rank pi point polygon pow power quarter quote radians rand random_bytes rank regexp_instr
	regexp_like regexp_replace regexp_substr release_all_locks release_lock repeat replace reverse right round row_count
	row_number rpad rtrim schema second sha sha1 sha2 sign sin soundex space sqrt st_area st_asbinary st_asgeojson
	st_astext st_aswkb st_aswkt st_dimension st_distance st_endpoint st_equal st_geomcollfromtext st_geomcollfromtxt
	st_geomcollfromwkb st_geometrycollectionfromtext st_geometrycollectionfromwkb st_geometryfromtext st_geometryfromwkb
	st_geomfromgeojson st_geomfromtext st_geomfromwkb st_intersects st_isclosed st_length st_linefromtext st_linefromwkb
	st_linestringfromtext st_linestringfromwkb st_longitude st_mlinefromtext st_mlinefromwkb st_mpointfromtext
	st_mpointfromwkb st_mpolyfromtext st_mpolyfromwkb st_multilinestringfromtext st_multilinestringfromwkb
	st_multipointfromtext st_multipointfromwkb st_multipolygonfromtext st_multipolygonfromwkb st_perimeter
	st_pointfromtext st_pointfromwkb st_polyfromtext st_polyfromwkb st_polygonfromtext st_polygonfromwkb st_srid
	st_startpoint st_swapxy st_within st_x st_y std stddev stddev_pop stddev_samp str_to_date strcmp string_to_vector
	subdate substr substring substring_index sum sysdate tan time time_format time_to_sec timediff timestamp
	timestampdiff to_base64 to_days to_vector truncate ucase uncompress uncompressed_length unhex unix_timestamp upper
	user utc_timestamp uuid uuid_short uuid_to_bin validate_password_strength values var_pop var_samp variance
	vec_distance vec_distance_cosine vec_distance_euclidean vec_distance_l2_squared vec_fromtext vec_totext
	vector_to_string version week weekday weekofyear year yearweek
`)
