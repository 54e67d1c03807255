<!--
  The standard policies of Connext's built-in profiles. Its three libraries share no name, so they are one here.
  A field marked unknown is one that the profile may set to a value that zdds does not know.
-->
<qos_library>
  <qos_profile name="QosPolicy.Reliability.Reliable">
    <datawriter_qos><reliability><kind>RELIABLE</kind></reliability></datawriter_qos>
    <datareader_qos><reliability><kind>RELIABLE</kind></reliability></datareader_qos>
  </qos_profile>
  <qos_profile name="QosPolicy.Reliability.BestEffort">
    <datawriter_qos><reliability><kind>BEST_EFFORT</kind></reliability></datawriter_qos>
    <datareader_qos><reliability><kind>BEST_EFFORT</kind></reliability></datareader_qos>
  </qos_profile>
  <qos_profile name="QosPolicy.History.KeepAll">
    <datawriter_qos><history><kind>KEEP_ALL</kind></history></datawriter_qos>
    <datareader_qos><history><kind>KEEP_ALL</kind></history></datareader_qos>
  </qos_profile>
  <qos_profile name="QosPolicy.History.KeepLast_1">
    <datawriter_qos><history><kind>KEEP_LAST</kind><depth>1</depth></history></datawriter_qos>
    <datareader_qos><history><kind>KEEP_LAST</kind><depth>1</depth></history></datareader_qos>
  </qos_profile>
  <qos_profile name="QosPolicy.Durability.TransientLocal">
    <datawriter_qos><durability><kind>TRANSIENT_LOCAL</kind></durability></datawriter_qos>
    <datareader_qos><durability><kind>TRANSIENT_LOCAL</kind></durability></datareader_qos>
  </qos_profile>
  <qos_profile name="QosPolicy.Durability.Transient">
    <datawriter_qos><durability><kind>TRANSIENT</kind></durability></datawriter_qos>
    <datareader_qos><durability><kind>TRANSIENT</kind></durability></datareader_qos>
  </qos_profile>
  <qos_profile name="QosPolicy.Durability.Persistent">
    <datawriter_qos><durability><kind>PERSISTENT</kind></durability></datawriter_qos>
    <datareader_qos><durability><kind>PERSISTENT</kind></durability></datareader_qos>
  </qos_profile>

  <qos_profile name="Generic.Common"/>
  <qos_profile name="Generic.BestEffort" base_name="QosPolicy.Reliability.BestEffort">
    <datawriter_qos><history><depth unknown=""/></history></datawriter_qos>
    <datareader_qos><history><depth unknown=""/></history></datareader_qos>
  </qos_profile>
  <qos_profile name="Generic.StrictReliable" base_name="QosPolicy.Reliability.Reliable">
    <base_name>QosPolicy.History.KeepAll</base_name>
  </qos_profile>
  <qos_profile name="Generic.KeepLastReliable" base_name="QosPolicy.Reliability.Reliable">
    <base_name>QosPolicy.History.KeepLast_1</base_name>
  </qos_profile>
  <qos_profile name="Generic.KeepLastReliable.TransientLocal" base_name="Generic.KeepLastReliable">
    <base_name>QosPolicy.Durability.TransientLocal</base_name>
  </qos_profile>
  <qos_profile name="Generic.KeepLastReliable.Transient" base_name="Generic.KeepLastReliable">
    <base_name>QosPolicy.Durability.Transient</base_name>
  </qos_profile>
  <qos_profile name="Generic.KeepLastReliable.Persistent" base_name="Generic.KeepLastReliable">
    <base_name>QosPolicy.Durability.Persistent</base_name>
  </qos_profile>

  <qos_profile name="Pattern.PeriodicData" base_name="Generic.BestEffort">
    <datawriter_qos><deadline><period unknown=""/></deadline></datawriter_qos>
    <datareader_qos><deadline><period unknown=""/></deadline></datareader_qos>
  </qos_profile>
  <qos_profile name="Pattern.Streaming" base_name="Pattern.PeriodicData"/>
  <qos_profile name="Pattern.ReliableStreaming" base_name="Generic.KeepLastReliable">
    <datawriter_qos><history><depth>100</depth></history><deadline><period unknown=""/></deadline></datawriter_qos>
    <datareader_qos><history><depth>100</depth></history><deadline><period unknown=""/></deadline></datareader_qos>
  </qos_profile>
  <qos_profile name="Pattern.Event" base_name="Generic.StrictReliable">
    <datawriter_qos><liveliness><lease_duration unknown=""/></liveliness></datawriter_qos>
    <datareader_qos><liveliness><lease_duration unknown=""/></liveliness></datareader_qos>
  </qos_profile>
  <qos_profile name="Pattern.Status" base_name="Generic.KeepLastReliable.TransientLocal">
    <datawriter_qos><liveliness><lease_duration unknown=""/></liveliness></datawriter_qos>
    <datareader_qos><liveliness><lease_duration unknown=""/></liveliness></datareader_qos>
  </qos_profile>
  <qos_profile name="Pattern.LastValueCache" base_name="Generic.KeepLastReliable.TransientLocal"/>
  <qos_profile name="Pattern.RPC" base_name="Generic.StrictReliable"/>
</qos_library>
