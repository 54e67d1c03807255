<?xml version="1.0" encoding="UTF-8"?>
<dds xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="rti_dds_profiles.xsd">
  <qos_library name="Plant">
    <qos_profile name="State" base_name="BuiltinQosLib::Generic.KeepLastReliable.TransientLocal" is_default_qos="true">
      <publisher_qos>
        <partition><name><element>café</element></name></partition>
      </publisher_qos>
      <datawriter_qos>
        <history><depth>5</depth></history>
        <batch><enable>true</enable></batch>
      </datawriter_qos>
    </qos_profile>
  </qos_library>
</dds>
